import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../jms/errors';
import type { Report } from '../../protocol/status';
import { CancelledError, useEvent } from './host';

/** The action that the user has started on a page, one at a time, and how the last one ended. */
export interface Task {
  /** What is under way. */
  progress: string | undefined;
  report: Report | undefined;
  /** Ignored while another is running, so that a double click sends once. */
  run(progress: string, work: (signal: AbortSignal) => Promise<Report | null | void>): void;
  cancel(): void;
  say(report: Report | undefined): void;
}

const TaskContext = createContext<Task | undefined>(undefined);

export const useTask = (): Task => useContext(TaskContext)!;

export function Tasks({ children }: { children: ComponentChildren }): VNode {
  const running = useRef<AbortController | undefined>(undefined);
  const [progress, setProgress] = useState<string>();
  const [report, say] = useState<Report>();
  useEvent('progress', ({ text }) => running.current && setProgress(text));

  const run: Task['run'] = (text, work) => {
    if (running.current) return;
    const { signal } = (running.current = new AbortController());
    setProgress(text);
    const finish = (outcome: Report | null | void): void => {
      running.current = undefined;
      setProgress(undefined);
      say(outcome ?? undefined);
    };
    work(signal).then(finish, (error: unknown) => {
      finish({ level: error instanceof CancelledError ? 'info' : 'error', text: messageOf(error) });
    });
  };
  const task = { progress, report, run, say, cancel: () => running.current?.abort() };
  return <TaskContext.Provider value={task}>{children}</TaskContext.Provider>;
}
