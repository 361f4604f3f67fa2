// Runs the Java scenarios against our broker, real ActiveMQ, real Artemis or any URL.
import { Option, program } from 'commander';
import { startBroker } from '../test/support/broker.ts';
import type { Profile } from '../test/support/java.ts';
import { PLAIN_JMS } from '../test/support/plain-jms.ts';
import { type Outcome, runAcrossRestart, runScenarios } from '../test/support/scenarios.ts';
import { startArtemis, startReferenceActiveMq } from '../test/support/servers.ts';
import { startWindows } from '../test/support/wine.ts';

interface Flags {
  activemq?: boolean;
  artemis?: boolean;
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
    'groups (core, wide, deep, slow, large, restart; for a core client artemis, plain, ours-only), classes (XaTest), names (ack-auto) or restart:NAME',
  )
  .option('--activemq', 'start real ActiveMQ instead of dist/cli.js')
  .addOption(new Option('--artemis', 'start real Artemis instead').conflicts(['activemq', 'url', 'windows']))
  .addOption(new Option('--url <url>', 'use a running broker; scenarios leave queues on it').conflicts('activemq'))
  .addOption(
    new Option('--windows', 'run dist/cli.js on the Windows build of Node.js, under Wine').conflicts([
      'activemq',
      'url',
    ]),
  )
  .addOption(
    new Option('--client <client>', 'ActiveMQ 6 or 5.16; the newest Artemis or 2.19')
      .choices(['jakarta', 'javax', 'core-jakarta', 'core-javax'])
      .default('jakarta'),
  )
  .option('--parallel <count>', 'scenarios at a time', '12')
  .option('--log', "print the broker's output")
  .parse();

const { activemq, artemis, url, windows, client, parallel, log } = program.opts<Flags>();
const usual = client.startsWith('core-') ? ['artemis', 'plain'] : ['core', 'wide', 'deep', ...(url ? [] : ['restart'])];
const selection = (program.args.length > 0 ? program.args : usual).flatMap((word) =>
  word === 'plain' ? PLAIN_JMS : word,
);
const restarts = selection.filter((word) => /^restart(:|$)/.test(word));
const others = selection.filter((word) => !restarts.includes(word));
if (url && restarts.length > 0)
  program.error('With --url, run before-restart, restart the broker, then after-restart.');

const options = { profile: client, properties: { parallel } };
const startNode = windows ? await startWindows() : undefined;
const startReal = activemq ? startReferenceActiveMq : artemis && startArtemis;
const server = url ? undefined : await (startReal ? startReal() : startBroker({ startNode }));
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
