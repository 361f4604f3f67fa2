import type { StackFrame } from '../../jms/listeners';
import type { Handlers, Target } from '../command';
import type { code as feature } from '../manifest/code';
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

  'jms.openPlace': async (_context, { places = [] }: CodeTarget) => openPlace(await pickPlace(places, 'Go to Code')),

  'jms.openStackFrame': (context, { frame }: Target & { frame?: StackFrame }) =>
    frame && openStackFrame(context, frame),

  'jms.runLensAction': (context, { connection, places, action }: CodeTarget & { action?: LensAction }) =>
    places && action && runLensAction(context, connection ?? codeConnection(context), places, action),
};
