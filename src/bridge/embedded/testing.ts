import { setTimeout as sleep } from 'node:timers/promises';
import type { WithMessages } from '../../wire/control';
import { decodeMessage } from '../../wire/openwire/messages';
import { type CallOptions, ConnectError } from '../endpoint';
import type { Testing } from '../testing';
import type { Control } from './control';

/** A long wait is a series of requests, so that the broker soon stops working for a caller that has gone. */
const LONGEST_REQUEST_MS = 1000;
const REATTACH_POLL_MS = 10;
const ADVANCE_TIMEOUT_MS = 600_000;

export function createControlTesting(control: Control): Testing {
  return {
    awaitIdle: (timeoutMs, options) =>
      askUntil(
        (ms) => control.request('awaitIdle', { timeoutMs: ms }, options),
        ({ busy }) => busy.length === 0,
        timeoutMs,
        options,
      ),
    async sentTo(request, options) {
      const { awaited } = request;
      const ask = (timeoutMs: number): Promise<WithMessages> =>
        control.request('sentTo', { ...request, awaited: awaited && { ...awaited, timeoutMs } }, options);
      const isComplete = ({ attached }: WithMessages): boolean => attached.length >= (awaited?.count ?? 0);
      const { attached } = await askUntil(ask, isComplete, awaited?.timeoutMs ?? 0, options);
      return attached.map(decodeMessage);
    },
    latestMessageIds: () => control.request('latestMessageIds', {}),
    latestProblems: () => control.request('latestProblems', {}),
    reset: () => control.request('reset', {}),
    advanceTime: (ms) => control.request('advanceTime', { ms }, { timeoutMs: ADVANCE_TIMEOUT_MS }),
  };
}

/** Returns the first answer that `isFinal` accepts, or the last one in time. A broker that has crashed is asked again. */
async function askUntil<T>(
  ask: (timeoutMs: number) => Promise<T>,
  isFinal: (answer: T) => boolean,
  timeoutMs: number,
  { signal }: CallOptions = {},
): Promise<T> {
  const endsAt = Date.now() + timeoutMs;
  for (;;) {
    try {
      const answer = await ask(Math.max(0, Math.min(endsAt - Date.now(), LONGEST_REQUEST_MS)));
      if (isFinal(answer) || Date.now() >= endsAt) return answer;
    } catch (error) {
      if (!(error instanceof ConnectError && error.step === 'lost') || Date.now() >= endsAt) throw error;
      await sleep(REATTACH_POLL_MS, undefined, { signal });
    }
  }
}
