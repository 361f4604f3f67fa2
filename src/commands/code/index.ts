import type { StackFrame } from '../../jms/listeners';
import type { Handlers } from '../command';
import type { code as feature } from '../manifest/code';
import { showPosition } from '../project-files';
import type { CodeTarget } from './code-of';
import { chooseCodeConnection, codeConnection } from './connection';
import { debugMessage } from './debug-message';
import { goTo } from './go-to';
import { type LensAction, runLensAction } from './lens-actions';
import { openPlace, openStackFrame, pickPlace } from './open-place';
import { sendTestMessage } from './test-message';

export const codeCommands: Handlers<typeof feature> = {
  'jms.goToListener': (context, target) => goTo(context, 'listens', target),
  'jms.goToSender': (context, target) => goTo(context, 'sends', target),
  'jms.sendTestMessage': sendTestMessage,
  'jms.debugMessage': debugMessage,
  'jms.chooseCodeConnection': (context, { connection }) => chooseCodeConnection(context, connection),

  async 'jms.goToCode'(context, { position, frame, places = [] }: CodeTarget & { frame?: StackFrame }) {
    if (position) return showPosition(position);
    if (frame) return openStackFrame(context, frame);
    return openPlace(await pickPlace(places, 'Go to Code'));
  },

  'jms.runLensAction': (context, { connection, places, action }: CodeTarget & { action?: LensAction }) =>
    places && action && runLensAction(context, connection ?? codeConnection(context), places, action),
};
