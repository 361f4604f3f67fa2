import type { Debugger } from '../../debugger/debugger';
import { decodeMessage } from '../../wire/openwire/messages';
import type { Handlers } from './handlers';
import type { DebugRequests } from './protocol';

type Method = Exclude<keyof DebugRequests, 'followDebugState' | 'followTimeline'>;

/** `window` identifies the editor window that asks, since each one says whether it has a debug session. */
export function debugHandlers(debug: Debugger, window: object): Handlers<Method> {
  const { findings, breakpoints, pauses, faults } = debug;
  const changing = <T>(change: () => T): T => {
    const result = change();
    debug.changed();
    findings.reviewSoon();
    return result;
  };
  const saving = <T>(change: () => T): T => {
    const result = changing(change);
    debug.save();
    return result;
  };

  return {
    debugState: () => debug.state(),
    setEditorDebugging: ({ on }) => findings.setDebugging(window, on),
    dismissFinding: ({ id }) => changing(() => findings.dismiss(id)),
    rollBackTransaction: ({ id }) => debug.rollBack(id),

    flow: (request) => debug.flows.find(request),
    traffic: () => debug.traffic.read(),
    whyWaiting: (question) => debug.whyWaiting.answer(question),
    renameApplication: ({ id, name }) => changing(() => debug.applications.rename(id, name)),
    timeline: (request) => debug.timeline(request),
    messageHistory: ({ messageId }) => debug.messageHistory(messageId.trim()),

    addBreakpoint: (settings) => saving(() => breakpoints.add(settings)),
    removeBreakpoint: ({ id }) => saving(() => breakpoints.remove(String(id))),
    editHeld: ({ id, attached }) => saving(() => breakpoints.edit(id, decodeMessage(attached[0]!))),
    resolveHeld: ({ id, action }) => changing(() => breakpoints.resolve(id, action)),
    setPaused: ({ queue, paused }) => saving(() => pauses.set(queue, paused)),

    addFault: (settings) => changing(() => faults.add(settings)),
    removeFault: ({ id }) => faults.remove(String(id)),
    crash() {
      faults.checkCanCrash();
      // The delay lets the reply be sent first.
      setTimeout(() => faults.crash('that was asked for in the debugger'), 10);
    },
    cutConnection: ({ connectionId }) => changing(() => faults.cut(connectionId)),
    clearDebugger: () =>
      changing(() => {
        debug.stubs.remove();
        debug.disarm();
      }),
  };
}
