import { decodeMessage } from '../../wire/openwire/messages';
import type { Broker } from '../core/model';
import type { Debugger } from '../debug/debugger';
import { readMessageHistory } from '../debug/history/message-history';
import { readTimeline } from '../debug/history/timeline';
import { rollBackFromOutside } from '../debug/transactions';
import type { Recent } from '../services/recent';
import type { DebugRequests } from './protocol';
import type { Handlers } from './requests';

type Method = Exclude<keyof DebugRequests, 'followDebugState' | 'followTimeline'>;

/** `window` stands for whoever asks, since each says for itself whether it is debugging. */
export function debugHandlers(broker: Broker, recent: Recent, debug: Debugger, window: object): Handlers<Method> {
  const { history, board, breakpoints, pauses, faults } = debug;
  const changing = <T>(change: () => T): T => {
    const result = change();
    debug.changed();
    board.reviewSoon();
    return result;
  };
  const saving = <T>(change: () => T): T => {
    const result = changing(change);
    debug.save();
    return result;
  };

  return {
    debugState: () => debug.state(),
    setEditorDebugging: ({ on }) => board.setDebugging(window, on),
    dismissFinding: ({ id }) => changing(() => board.dismiss(id)),
    rollBackTransaction: ({ id }) => rollBackFromOutside(broker, id),

    timeline(request) {
      broker.journal.flush();
      return readTimeline(history, recent, broker.id, request);
    },
    messageHistory({ messageId }) {
      broker.journal.flush();
      return readMessageHistory(history, recent, messageId.trim());
    },

    addBreakpoint: (settings) => saving(() => breakpoints.add(settings)),
    removeBreakpoint: ({ id }) => saving(() => breakpoints.remove(String(id))),
    editHeld: ({ id, message }) => changing(() => breakpoints.edit(id, decodeMessage(Buffer.from(message, 'base64')))),
    resolveHeld: ({ id, action }) => changing(() => breakpoints.resolve(id, action)).then(() => null),
    setPaused: ({ queue, paused }) => saving(() => pauses.set(queue, paused)),

    addFault: (settings) => changing(() => faults.add(settings)),
    removeFault: ({ id }) => faults.remove(String(id)),
    crash() {
      faults.checkCanCrash();
      // The pause lets the answer out first.
      setTimeout(() => faults.crash('that was asked for in the debugger'), 10);
    },
    cutConnection: ({ connectionId }) => changing(() => faults.cut(connectionId)),
    clearDebugger: () =>
      saving(() => {
        faults.remove();
        breakpoints.remove();
        for (const queue of pauses.list()) pauses.set(queue, false);
      }),
  };
}
