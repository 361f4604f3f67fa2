import * as z from 'zod';
import { testReport } from '../test-report';
import { awaitMessage, sentTo, wait } from './awaiting';
import {
  breakpointAdd,
  breakpointList,
  breakpointRelease,
  breakpointRemove,
  crash,
  cut,
  faultAdd,
  faultList,
  faultRemove,
  pause,
  resume,
} from './faults';
import { duration } from './fields';
import { defineOperation, type Operation } from './operation';
import { stubAdd, stubList, stubRemove } from './stubs';

export * from './awaiting';
export * from './faults';
export * from './stubs';

const LONGEST_ADVANCE_MS = 3650 * 86_400_000;

export const reset = defineOperation({
  name: 'reset',
  description:
    'Delete every message, and all stubs, faults, breakpoints, history and findings. Clients stay connected, and destinations and durable subscriptions stay.',
  effect: 'destroys',
  embeddedOnly: true,
  input: z.strictObject({}),
  result: z.object({
    removed: z.number().describe('how many messages were deleted'),
    unfinished: z.number().describe('how many of them a client still has, since it did not finish with them in time'),
  }),
  run: ({ debugging }) => debugging!.testing.reset(),
});

export const advanceTime = defineOperation({
  name: 'advance-time',
  description:
    "Let time pass for the messages in the broker: scheduled ones and stubs' late replies fall due, and others expire.",
  effect: 'destroys',
  embeddedOnly: true,
  input: z.strictObject({
    ms: duration.refine((ms) => ms <= LONGEST_ADVANCE_MS, 'It must be at most 3650d.').describe('how much time passes'),
  }),
  result: z.object({
    fellDue: z.number().describe('how many scheduled messages and late replies fell due'),
    expired: z.number(),
  }),
  async run({ debugging }, { ms }, { confirm }) {
    await confirm?.('Advance the time? Messages whose time to live runs out will expire.');
    return debugging!.testing.advanceTime(ms);
  },
});

export const report = defineOperation({
  name: 'report',
  description: 'Say what still waits and why, and show the findings and the latest flows, as a failed test does.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({}),
  result: z.object({ text: z.string() }),
  run: async (connection) => ({ text: await testReport(connection) }),
});

/** The operations that tests need. */
export const TESTING_OPERATIONS: Operation[] = [
  ...[wait, awaitMessage, sentTo, reset, advanceTime, report],
  ...[stubAdd, stubList, stubRemove],
  ...[faultAdd, faultList, faultRemove, crash, cut],
  ...[breakpointAdd, breakpointList, breakpointRemove, breakpointRelease, pause, resume],
];
