import { useEffect, useState } from 'preact/hooks';
import type { FlowAnswer, FlowRequest } from '../../../jms/flows';
import { request, useLatest } from '../shared/host';

const REFRESH_MS = 1000;
/** The pause between two searches is at least this many times as long as the last took, to spare a busy broker. */
const PAUSE_FACTOR = 15;
const LONGEST_PAUSE_MS = 5000;

export interface LiveFlow {
  /** The last answer for this text. It stays while the broker is away. */
  answer?: FlowAnswer;
  error?: string;
}

/** Searches again and again, while the tab is on show and the broker runs. */
export function useFlow({ text, pick, stored }: FlowRequest, connected: boolean): LiveFlow {
  const [live, setLive] = useState<LiveFlow & { text?: string }>({});
  const visible = useLatest('flowVisible') ?? true;
  useEffect(() => {
    if (!text || !visible || !connected) return;
    let active = true;
    let timer: ReturnType<typeof setTimeout>;
    const refresh = async (): Promise<void> => {
      const start = performance.now();
      const outcome = await request('flow', { text, pick, stored }).then(
        (answer) => ({ answer }),
        (error: Error) => ({ error: error.message }),
      );
      if (!active) return;
      setLive((old) => ({ text, answer: old.text === text ? old.answer : undefined, ...outcome }));
      const pause = Math.min(PAUSE_FACTOR * (performance.now() - start), LONGEST_PAUSE_MS);
      timer = setTimeout(() => void refresh(), Math.max(REFRESH_MS, pause));
    };
    void refresh();
    return () => {
      active = false;
      clearTimeout(timer);
    };
  }, [text, pick, stored, visible, connected]);
  return live.text === text ? live : {};
}
