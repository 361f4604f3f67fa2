// The black-box scenarios of test/java/src/scenarios. Run one alone with `npm run scenarios -- NAME`.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type Broker, startBroker } from '../../support/broker.ts';
import { startJava } from '../../support/java.ts';
import { runAcrossRestart, runScenarios, type Outcome } from '../../support/scenarios.ts';
import { startBrokerUnderTest } from './broker-under-test.ts';

const groupSizes = { core: 40, wide: 85, deep: 161 };
const restartPairs = 29;

function expectAllPassed({ passed, failed }: Outcome, count: number) {
  expect(failed.join('\n')).toBe('');
  expect(passed).toHaveLength(count);
}

// The slow group waits for the clock, so it starts first, on a broker that nothing restarts, and is checked last.
let undisturbed: Broker;
let slowOutcome: Promise<Outcome>;
beforeAll(async () => {
  undisturbed = await startBrokerUnderTest();
  slowOutcome = runScenarios(undisturbed.url, ['slow']).catch((error) => ({ passed: [], failed: [`${error}`] }));
});
afterAll(async () => {
  await undisturbed?.stop();
  await slowOutcome;
});

describe.each(['jakarta', 'javax'] as const)('the %s client', (profile) => {
  let broker: Broker;
  beforeAll(async () => void (broker = await startBrokerUnderTest()));
  afterAll(() => broker?.stop());

  test.each(Object.entries(groupSizes))('passes group %s: %i scenarios', async (group, size) => {
    expectAllPassed(await runScenarios(broker.url, [group], { profile }), size);
  });

  test('passes the scenarios with large transactions', async () => {
    const ours = await startBroker();
    onTestFinished(() => ours.stop());
    expectAllPassed(await runScenarios(ours.url, ['large'], { profile }), 2);
  });

  test(`passes ${restartPairs} pairs of scenarios with a SIGKILL in between`, async () => {
    expectAllPassed(await runAcrossRestart(broker, [], { profile }), 2 * restartPairs);
  });

  test('resends an unconfirmed message after a restart, and it is stored once', async () => {
    const properties = { 'broker.url': broker.url };
    const client = await startJava('scenarios.support.ResendAcrossRestart', ['resent'], { profile, properties });
    onTestFinished(() => client.kill());
    await client.nextLine(/^stored$/);
    await broker.restart();
    expect(await client.finish()).toEqual(['stored', 'each arrived once']);
  });
});

test('a cron job fires on the minute', async () => expectAllPassed(await slowOutcome, 1));
