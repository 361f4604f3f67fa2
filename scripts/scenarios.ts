// Runs the Java scenarios against our broker, real ActiveMQ or any URL.
import { Option, program } from 'commander';
import { startBroker } from '../test/support/broker.ts';
import type { Profile } from '../test/support/java.ts';
import { type Outcome, runAcrossRestart, runScenarios } from '../test/support/scenarios.ts';
import { startReferenceActiveMq } from '../test/support/servers.ts';
import { startWindows } from '../test/support/wine.ts';

interface Flags {
  activemq?: boolean;
  url?: string;
  windows?: boolean;
  client: Profile;
  parallel: string;
  log?: boolean;
}

program
  .name('npm run scenarios --')
  .argument(
    '[selection...]',
    'groups (core, wide, deep, slow, large, restart), classes (XaTest), names (ack-auto) or restart:NAME',
  )
  .option('--activemq', 'start real ActiveMQ instead of dist/cli.js')
  .addOption(new Option('--url <url>', 'use a running broker; scenarios leave queues on it').conflicts('activemq'))
  .addOption(
    new Option('--windows', 'run dist/cli.js on the Windows build of Node.js, under Wine').conflicts([
      'activemq',
      'url',
    ]),
  )
  .addOption(new Option('--client <client>', 'ActiveMQ 6 or 5.16').choices(['jakarta', 'javax']).default('jakarta'))
  .option('--parallel <count>', 'scenarios at a time', '12')
  .option('--log', "print the broker's output")
  .parse();

const { activemq, url, windows, client, parallel, log } = program.opts<Flags>();
const selection = program.args.length > 0 ? program.args : ['core', 'wide', 'deep', ...(url ? [] : ['restart'])];
const restarts = selection.filter((word) => /^restart(:|$)/.test(word));
const others = selection.filter((word) => !restarts.includes(word));
if (url && restarts.length > 0)
  program.error('With --url, run before-restart, restart the broker, then after-restart.');

const options = { profile: client, properties: { parallel } };
const startNode = windows ? await startWindows() : undefined;
const server = url ? undefined : await (activemq ? startReferenceActiveMq() : startBroker({ startNode }));
const outcomes: Outcome[] = [];
try {
  if (others.length > 0) outcomes.push(await runScenarios(url ?? server!.url, others, options));
  if (restarts.length > 0) {
    const pairs = restarts.includes('restart') ? [] : restarts.map((word) => word.split(':')[1]!);
    outcomes.push(await runAcrossRestart(server!, pairs, options));
  }
} finally {
  await server?.stop();
  if (log) console.log(server?.output);
}

const passed = outcomes.flatMap((outcome) => outcome.passed);
const failed = outcomes.flatMap((outcome) => outcome.failed);
for (const failure of failed) console.log(`FAIL ${failure}`);
console.log(`${passed.length} passed, ${failed.length} failed`);
if (failed.length > 0 || passed.length === 0) process.exitCode = 1;
