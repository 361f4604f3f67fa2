import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startBroker } from '../../support/broker.ts';
import { startJava } from '../../support/java.ts';

const kills = Number(process.env.KILLS ?? 6);

test(
  `nothing confirmed is lost, doubled or half done after ${kills} kills under load`,
  async () => {
    const broker = await startBroker();
    onTestFinished(() => broker.stop());
    const ledger = await startJava('crash.CrashLedger', [broker.url], {
      profile: 'core-jakarta',
      properties: { 'org.slf4j.simpleLogger.defaultLogLevel': 'off' },
    });
    onTestFinished(() => ledger.kill());

    for (const moment of fc.sample(fc.noBias(fc.nat(120)), { seed: Number(process.env.SEED ?? 1), numRuns: kills })) {
      await ledger.ask('progress');
      await setTimeout(moment);
      await broker.restart();
    }
    await ledger.ask('progress');

    const lines = await ledger.finish();
    expect(lines.filter((line) => line.startsWith('WRONG'))).toEqual([]);
    expect(lines.at(-1)).toMatch(/^audited( [1-9]\d* sends, [1-9]\d* batches, [1-9]\d* moves(; over Core|$)){2}/);
    console.log(lines.at(-1));
  },
  120_000 + kills * 10_000,
);
