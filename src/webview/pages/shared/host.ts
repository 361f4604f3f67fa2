import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Params, RequestName, Result, ToHost, ToPage } from '../../protocol/channel';
import type { Events } from '../../protocol/requests';

// The page's end of the channel to its host.

declare function acquireVsCodeApi(): {
  postMessage(message: ToHost): void;
  getState(): unknown;
  setState(state: unknown): void;
};

/** The host stopped a request because the page cancelled it. */
export class CancelledError extends Error {}

const vscode = acquireVsCodeApi();
const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
const listeners = new Set<(name: keyof Events, data: unknown) => void>();
let lastId = 0;

window.addEventListener('message', ({ data: message }: MessageEvent<ToPage>) => {
  if (message.kind === 'event') return listeners.forEach((listener) => listener(message.name, message.data));
  if (message.kind === 'reply') waiting.get(message.id)?.resolve(message.result);
  if (message.kind === 'failure') waiting.get(message.id)?.reject(new Error(message.message));
  if (message.kind === 'cancelled') waiting.get(message.id)?.reject(new CancelledError('Cancelled.'));
  waiting.delete(message.id);
});

export function announceReady(): void {
  vscode.postMessage({ kind: 'ready' });
}

/** Aborting asks the host to stop. The request still settles, with what was done until then. */
export function request<Name extends RequestName>(
  name: Name,
  params: Params<Name>,
  signal?: AbortSignal,
): Promise<Result<Name>> {
  const id = ++lastId;
  vscode.postMessage({ kind: 'request', id, name, params });
  signal?.addEventListener('abort', () => waiting.has(id) && vscode.postMessage({ kind: 'cancel', id }));
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

export function useEvent<Name extends keyof Events>(name: Name, listener: (data: Events[Name]) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const filter = (fired: keyof Events, data: unknown): void => {
      if (fired === name) latest.current(data as Events[Name]);
    };
    listeners.add(filter);
    return () => void listeners.delete(filter);
  }, [name]);
}

/** The latest event of this name from the host; undefined until the first arrives. */
export function useLatest<Name extends keyof Events>(name: Name): Events[Name] | undefined {
  const [data, setData] = useState<Events[Name]>();
  useEvent(name, setData);
  return data;
}

export interface Answer<T> {
  value?: T;
  error?: string;
  /** True while the answer above is still the one for earlier parameters. */
  pending: boolean;
}

/** Asks again whenever `key` changes, once it has been still for `delayMs`, and drops answers that came too late. */
export function useAnswer<Name extends RequestName>(
  name: Name,
  params: Params<Name>,
  key: unknown[],
  delayMs = 0,
): Answer<Result<Name>> {
  const [answer, setAnswer] = useState<{ value?: Result<Name>; error?: string; key?: unknown[] }>({});
  useEffect(() => {
    const controller = new AbortController();
    const settle = (outcome: typeof answer): void => {
      if (!controller.signal.aborted) setAnswer({ ...outcome, key });
    };
    const timer = setTimeout(() => {
      request(name, params, controller.signal).then(
        (value) => settle({ value }),
        (error: Error) => settle({ error: error.message }),
      );
    }, delayMs);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, key);
  return { ...answer, pending: !answer.key?.every((part, index) => part === key[index]) };
}

export type Update<State> = (changes: Partial<State> | ((state: State) => Partial<State>)) => void;

/** The page's state, which VS Code keeps across a reload of the window. */
export function useSavedState<State>(): [State, Update<State>] {
  const [state, setState] = useState(
    () => (vscode.getState() ?? JSON.parse(document.getElementById('root')!.dataset.state!)) as State,
  );
  useLayoutEffect(() => vscode.setState(state), [state]);
  return [
    state,
    (changes) => setState((old) => ({ ...old, ...(typeof changes === 'function' ? changes(old) : changes) })),
  ];
}
