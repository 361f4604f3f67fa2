import type { Handlers } from './command';
import { pickDebuggee } from './debugger/pick';
import type { flows as feature } from './manifest/flows';

export const flowCommands: Handlers<typeof feature> = {
  /** Without a message, the page opens with the cursor in its search box. */
  async 'jms.followMessage'(context, target) {
    const { connection } = await pickDebuggee(context, target);
    const { messageId, source, messageKey: key } = target;
    const stored = source && key !== undefined ? { source, key } : undefined;
    const state = { connectionId: connection.id, text: messageId ?? '', stored };
    context.panels.show('flow', 'Flow', state)?.emit('showFlow', state);
  },
};
