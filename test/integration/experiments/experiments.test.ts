import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { experimentOf, ExperimentRun, EXPERIMENTS } from '../../../src/operations/experiments';
import { root } from '../../support/cache.ts';

const cliPath = path.join(root, 'dist/cli.js');
const temporary = mkdtempSync(path.join(tmpdir(), 'exp-'));
const scratchFolders = () => readdirSync(temporary).filter((name) => name.startsWith('jms-workbench-experiment-'));

beforeAll(() => ['TMPDIR', 'TEMP'].forEach((name) => vi.stubEnv(name, temporary)));
afterEach(() => expect(scratchFolders()).toEqual([]));
afterAll(() => rmSync(temporary, { recursive: true }));

/** The last thing observed, and what the broker's own history says about the puzzle. */
const OUTCOMES: [number, string, RegExp][] = [
  [1, 'order 1; 0 pending · 1 enqueued · 1 dequeued · 1 consumer', /acknowledged/],
  [2, 'nothing', /5 subscribers/],
  [3, 'order 1, order 2, order 3, order 4', /transaction/],
  [4, 'order 4 (redelivered)', /returned|given back/],
  [5, [1, 2, 3, 4].map((number) => `order ${number} (redelivered)`).join(', '), /returned|given back/],
  [6, '0 pending · 6 dequeued', /acknowledged together with 1 other, by the acknowledgement of ID:.*:4$/],
  [7, 'orders: 0 pending; ActiveMQ.DLQ: 1 pending', /ActiveMQ\.DLQ/],
  [8, '21 messages', /dispatched/],
  [9, '0 messages', /21 non-persistent/i],
  [10, '21 messages', /dispatched/],
  [11, 'price 1, price 2', /durable/],
  [12, 'nothing', /non-persistent/i],
  [13, 'order 1, order 2', /stored, but the socket was closed before the reply/],
];

test('there are thirteen', () => {
  expect(OUTCOMES.map(([number]) => experimentOf(number))).toEqual(EXPERIMENTS);
  expect(() => experimentOf(14)).toThrow('There is no experiment 14. They are numbered 1 to 13.');
});

test.each(OUTCOMES)('experiment %i comes out as stated', async (number, last, evidence) => {
  const run = new ExperimentRun(experimentOf(number), cliPath);
  while (!run.isOver) await run.step();
  const { observations, experiment } = run;
  expect(observations.problem).toBeUndefined();
  expect(observations.observed).toEqual(experiment.steps.map(({ expected }) => expected));
  expect(observations.observed.at(-1)).toBe(last);
  expect(observations.evidence?.event.text).toMatch(evidence);
});

test('an uncommitted send is known by its body', async () => {
  const run = new ExperimentRun(experimentOf(3), cliPath);
  await run.step();
  await run.close();
  const sent = run.observations.timeline[0].events.filter(({ kind }) => kind === 'sent');
  expect(sent.map(({ preview }) => preview)).toEqual(['order 1', 'order 2', 'order 3', 'order 4']);
});

test('a run that is given up during a step ends its broker', async () => {
  const run = new ExperimentRun(experimentOf(7), cliPath);
  await run.step();
  const { pid } = JSON.parse(readFileSync(path.join(temporary, scratchFolders()[0], 'broker.json'), 'utf8'));
  await Promise.all([run.step(), run.close(), run.step()]);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('a step that fails ends the run and says why, and an abandoned folder is cleared away', async () => {
  // No system hands out a process id this high.
  mkdirSync(path.join(temporary, `jms-workbench-experiment-${2 ** 31 - 4}-left`));
  const failing = { action: '', expected: '', perform: () => Promise.reject(new Error('No luck.')) };
  const run = new ExperimentRun({ ...experimentOf(1), steps: [failing, failing] }, cliPath);
  await run.step();
  expect(run.isOver).toBe(true);
  expect(run.observations).toMatchObject({ observed: [], problem: 'No luck.' });
});

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
