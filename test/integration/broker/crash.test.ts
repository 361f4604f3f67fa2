import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startBroker } from '../../support/broker.ts';
import { startJava } from '../../support/java.ts';

const kills = Number(process.env.KILLS ?? 6);
/** An audit empties the broker and the ledger, so neither grows with the length of the run. */
const KILLS_PER_AUDIT = 50;

test(
  `nothing confirmed is lost, doubled, reordered or half done after ${kills} kills under load`,
  async () => {
    const broker = await startBroker();
    onTestFinished(() => broker.stop());
    const ledger = await startJava('crash.CrashLedger', [broker.url, broker.stompUrl], {
      profile: 'core-jakarta',
      properties: { 'org.slf4j.simpleLogger.defaultLogLevel': 'off' },
    });
    onTestFinished(() => ledger.kill());

    // A moment is a count of the workers' steps, so the load at a kill is the same on a slow machine.
    const moments = fc.sample(fc.noBias(fc.nat(100)), { seed: Number(process.env.SEED ?? 1), numRuns: kills });
    let audited = 0;
    for (let first = 0; first < kills; first += KILLS_PER_AUDIT) {
      for (const moment of moments.slice(first, first + KILLS_PER_AUDIT)) {
        expect(await ledger.ask(`progress ${moment}`)).toBe('progress');
        await broker.restart();
      }
      expect(await ledger.ask('progress 0')).toBe('progress');
      const answer = await ledger.ask('audit');
      expect(answer).toMatch(/^audited [1-9]\d*$/);
      audited += Number(answer.split(' ')[1]);
    }
    console.log(`${audited} confirmed messages were audited after ${kills} kills.`);
  },
  120_000 + kills * 10_000,
);
