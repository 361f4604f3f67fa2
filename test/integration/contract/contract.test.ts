import { afterAll, beforeAll, describe } from 'vitest';
import { describeBrowsing } from './browsing.ts';
import { describeConnecting } from './connecting.ts';
import { describeDeadLetters } from './dead-letters.ts';
import { describeDeletion } from './deletion.ts';
import { describeExperiments } from './experiments.ts';
import { describeForwarding } from './forwarding.ts';
import { describeLoops } from './loops.ts';
import { describeJolokiaAccess } from './jolokia.ts';
import { describeManagement } from './management.ts';
import { describeMessaging } from './messaging.ts';
import { describeSessions } from './sessions.ts';
import { describeStomp } from './stomp.ts';
import { describeTransfers } from './transfers.ts';
import { startWorld, type World } from './world.ts';

// One file, so that every part runs on the same servers. `world` is filled in before the first test.
const world = {} as World;
const stops: (() => unknown)[] = [];

beforeAll(async () => void Object.assign(world, await startWorld((stop) => stops.unshift(stop))));
afterAll(async () => {
  for (const stop of stops) await stop();
});

describe.concurrent('contract', () => {
  describeConnecting(world);
  describeMessaging(world);
  describeStomp(world);
  describeBrowsing(world);
  describeSessions(world);
  describeExperiments(world);
  describeTransfers(world);
  describeDeadLetters(world);
  describeDeletion(world);
  describeForwarding(world);
  describeLoops(world);
});

describe('management', () => {
  describeManagement(world);
  describeJolokiaAccess(world);
});
