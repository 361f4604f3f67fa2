import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Draft } from '../../protocol/draft';
import { useTask } from '../shared/task';

const NOTICES = {
  send: 'The message will be sent next.',
  save: 'The message will be saved next.',
  release: 'The message will be released next.',
};
type Action = keyof typeof NOTICES;

export interface QueuedAction {
  /** `draft` is what the user saw when asking. */
  run(action: Action, draft: Draft): void;
  cancel(): void;
  /** Set while an action waits. */
  notice: string | undefined;
}

/**
 * A page runs one task at a time and ignores another. A key that is pressed a moment too early, such as Ctrl+Enter
 * right after Begin Transaction, therefore waits for the running task, and acts if that succeeds.
 */
export function useQueuedAction(actions: Record<Action, (draft: Draft) => void>): QueuedAction {
  const { progress, report, say } = useTask();
  const [waiting, setWaiting] = useState<{ action: Action; draft: Draft }[]>([]);
  const running = useRef<{ action: Action; draft: Draft } | undefined>(undefined);
  const isBusy = progress !== undefined;
  const start = (action: Action, draft: Draft): void => {
    running.current = { action, draft };
    actions[action](draft);
  };
  useLayoutEffect(() => {
    if (isBusy) return;
    running.current = undefined;
    const [next, ...rest] = waiting;
    if (!next) return;
    const hasFailed = report !== undefined && report.level !== 'info';
    setWaiting(hasFailed ? [] : rest);
    if (hasFailed)
      say({ ...report, details: [...(report.details ?? []), `The ${next.action} that was waiting was not done.`] });
    else start(next.action, next.draft);
  }, [isBusy, report]);
  return {
    run(action, draft) {
      if (!isBusy) return start(action, draft);
      // A repeat of an action that is running or queued is ignored, so that an impatient user does not send twice.
      const isRepeat = [running.current, ...waiting].some((each) => each?.action === action && each.draft === draft);
      if (!isRepeat) setWaiting([...waiting, { action, draft }]);
    },
    cancel: () => setWaiting([]),
    notice: waiting[0] && NOTICES[waiting[0].action],
  };
}
