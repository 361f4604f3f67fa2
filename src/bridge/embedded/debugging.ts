import { type DebugState, EMPTY_DEBUG_STATE, type TimelineFilter, type TimelinePage } from '../../jms/debugging';
import { encodeMessage } from '../../wire/openwire/messages';
import type { Debugging } from '../debugging';
import { ConnectError } from '../endpoint';
import type { Disposable } from '../events';
import { type Control, NOT_RUNNING } from './control';
import type { ControlMethod, ParamsOf } from './control-socket';
import { createControlTesting } from './testing';

const RESTART_TIMEOUT_MS = 30_000;

export function createControlDebugging(control: Control): Debugging {
  const whyNot = (): string | undefined => (control.attached ? undefined : NOT_RUNNING);
  const ask = async <M extends ControlMethod>(method: M, params: ParamsOf<M>): Promise<void> => {
    await control.request(method, params);
  };
  const followState = following(control, 'followDebugState');
  const followGrowth = following(control, 'followTimeline');
  let editorDebugging: Disposable | undefined;

  return {
    whyNot,
    testing: createControlTesting(control),

    state: () => control.request('debugState', {}),
    follow(listener) {
      let active = true;
      const report = (state: DebugState): void => void (active && listener(state));
      return together(
        { dispose: () => (active = false) },
        followState(),
        control.on('debugState', report),
        control.onEveryAttachment(async () => report(await control.request('debugState', {}))),
        control.onDidChange(() => control.attached || report(EMPTY_DEBUG_STATE)),
      );
    },
    setEditorDebugging(on) {
      editorDebugging?.dispose();
      editorDebugging = control.onEveryAttachment(() => control.request('setEditorDebugging', { on }));
    },
    dismissFinding: (id) => ask('dismissFinding', { id }),
    rollBack: (id) => ask('rollBackTransaction', { id }),

    timeline: (request) => control.request('timeline', request),
    followTimeline: (filter, limit, listener) =>
      together(followGrowth(), readTimeline(control, filter, limit, listener)),
    flow: (request) => control.request('flow', request),
    traffic: () => control.request('traffic', {}),
    whyWaiting: (question) => control.request('whyWaiting', question),
    renameApplication: (id, name) => ask('renameApplication', { id, name }),
    history: (messageId) => control.request('messageHistory', { messageId }),

    addBreakpoint: (settings) => control.request('addBreakpoint', settings),
    removeBreakpoint: (id) => ask('removeBreakpoint', { id }),
    editHeld: (id, message) => ask('editHeld', { id, attached: [encodeMessage(message)] }),
    resolveHeld: (id, action) => ask('resolveHeld', { id, action }),
    setPaused: (queue, paused) => ask('setPaused', { queue, paused }),

    addFault: (settings) => control.request('addFault', settings),
    removeFault: (id) => ask('removeFault', { id }),
    crash: () => crash(control),
    cutConnection: (connectionId) => ask('cutConnection', { connectionId }),
    addStub: (settings) => control.request('addStub', settings),
    removeStub: (id) => ask('removeStub', { id }),
    clearAll: () => ask('clearDebugger', {}),
  };
}

function together(...parts: Disposable[]): Disposable {
  return { dispose: () => parts.splice(0).forEach((part) => part.dispose()) };
}

/** Keeps a notification turned on, across restarts, for as long as it has a listener. */
function following(control: Control, method: 'followDebugState' | 'followTimeline'): () => Disposable {
  let followers = 0;
  const leave = (): void => {
    // A failure is ignored: a broker that has stopped sends no more notifications.
    if (--followers === 0) control.request(method, { on: false }).catch(() => {});
  };
  return () => {
    followers++;
    return together(
      control.onEveryAttachment(() => control.request(method, { on: true })),
      { dispose: leave },
    );
  };
}

/** Reads the new events whenever the timeline has grown, one request at a time. */
function readTimeline(
  control: Control,
  filter: TimelineFilter,
  limit: number,
  listener: (page: TimelinePage) => void,
): Disposable {
  let place: { after?: number } = {};
  let active = true;
  let reading = false;
  let behind = false;
  const read = async (): Promise<void> => {
    behind = true;
    if (reading) return;
    reading = true;
    while (behind && active) {
      behind = false;
      const from = place;
      // A failure is ignored: if the broker has stopped, the timeline is read again on attaching to the next one.
      const page = await control.request('timeline', { filter, limit, ...from }).catch(() => undefined);
      if (!page || from !== place || !active) continue;
      place = { after: page.last };
      if (from.after === undefined || page.events.length > 0 || page.forgotten > 0) listener(page);
    }
    reading = false;
  };
  return together(
    { dispose: () => (active = false) },
    control.on('timelineGrew', () => void read()),
    control.onEveryAttachment(() => {
      place = {};
      return read();
    }),
  );
}

/** Crashes the broker. It starts its own replacement, which the connection finds as it would any new broker. */
async function crash(control: Control): Promise<void> {
  const back = Promise.withResolvers<void>();
  // The wait may time out while the request is still awaited, which must not be an unhandled rejection.
  back.promise.catch(() => {});
  const attachments = control.onDidChange(() => control.attached && back.resolve());
  const problem = `The broker was not back ${RESTART_TIMEOUT_MS / 1000} s after its crash. See its log.`;
  const timer = setTimeout(() => back.reject(new ConnectError('timeout', problem)), RESTART_TIMEOUT_MS);
  try {
    const { attached } = control;
    await control.request('crash', {}).catch((error: unknown) => {
      // The broker may die before its reply arrives.
      if (!(attached && error instanceof ConnectError && error.step === 'lost')) throw error;
    });
    await back.promise;
  } finally {
    clearTimeout(timer);
    attachments.dispose();
  }
}
