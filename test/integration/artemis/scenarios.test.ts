// The black-box scenarios with Artemis's clients. Run one alone with `npm run scenarios -- --client core-jakarta NAME`.
// With JMS_TEST_BROKER=artemis they run on real Artemis, which shows that they expect the right thing.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Broker, startBroker } from '../../support/broker.ts';
import { runJava } from '../../support/java.ts';
import { PLAIN_JMS, PLAIN_JMS_RESTARTS } from '../../support/plain-jms.ts';
import { type Outcome, outcomeOf, runAcrossRestart, runScenarios } from '../../support/scenarios.ts';
import { startArtemis } from '../../support/servers.ts';

const onArtemis = process.env.JMS_TEST_BROKER === 'artemis';
const groups = { artemis: 41, ...(!onArtemis && { 'ours-only': 13 }) };
const count = Object.values(groups).reduce((sum, size) => sum + size, PLAIN_JMS.length);

function expectAllPassed({ passed, failed }: Outcome, expected: number) {
  expect(failed.join('\n')).toBe('');
  expect(passed).toHaveLength(expected);
}

describe.each(['core-jakarta', 'core-javax'] as const)('the %s client', (profile) => {
  let broker: Broker;
  beforeAll(async () => void (broker = await (onArtemis ? startArtemis() : startBroker())));
  afterAll(() => broker?.stop());

  test(`passes ${count} scenarios`, async () => {
    expectAllPassed(await runScenarios(broker.url, [...Object.keys(groups), ...PLAIN_JMS], { profile }), count);
    expect(broker.output).not.toContain('The broker failed');
  });

  test(`passes ${PLAIN_JMS_RESTARTS.length} pairs of scenarios with a SIGKILL in between`, async () => {
    expectAllPassed(await runAcrossRestart(broker, PLAIN_JMS_RESTARTS, { profile }), 2 * PLAIN_JMS_RESTARTS.length);
  });
});

test("the JORAM suite passes with Artemis's client", async ({ onTestFinished }) => {
  const broker = await (onArtemis ? startArtemis() : startBroker());
  onTestFinished(() => broker.stop());
  const properties = { 'broker.url': broker.url, client: 'core' };
  expectAllPassed(outcomeOf(await runJava('joram.Suite', [], { profile: 'joram', properties })), 196);
});
