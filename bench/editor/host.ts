// Runs inside the extension host, so its figures include whatever the other extensions there do.
import { fork } from 'node:child_process';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, jms, nodeAt, run, useBroker } from '../../test/vscode/support/by-hand';
import { formatShares, profileHost } from './profile';

const PROBES = 21;

const isOurs = (url: string): boolean => url.includes(`${path.basename(jms().extension.extensionPath)}/dist/extension`);

/** From VS Code's own marks. What it shows as the activation also holds whatever ran while it awaited something. */
function reportActivation(): void {
  const marks = globalThis.MonacoPerformanceMarks.getMarks();
  const at = (step: string): number =>
    marks.find(({ name }) => name === `code/extHost/${step}/${jms().extension.extension.id}`).startTime;
  const span = (step: string): number => Math.round(at(`did${step}`) - at(`will${step}`));
  console.log(`Loading the code: ${span('LoadExtensionCode')} ms; activate(): ${span('ActivateExtension')} ms`);
}

async function reportIdleCpu(): Promise<void> {
  // V8 collects and shrinks its heap during the first seconds without work.
  await sleep(25_000);
  const before = process.cpuUsage();
  await sleep(10_000);
  const { user, system } = process.cpuUsage(before);
  console.log(`Idle CPU: ${((user + system) / 1e5).toFixed(2)} % of a core`);
  console.log(`Profile of 10 idle seconds: ${formatShares((await profileHost(() => sleep(10_000), isOurs)).total)}`);
}

describe('The extension host', () => {
  useBroker();

  it('activating', reportActivation);

  it('idle, with the broker running and the tree visible', reportIdleCpu).timeout(90_000);

  it('with 5,000 busy queues and 500 connections', async function () {
    this.timeout(300_000);
    const { broker, explorer, extension } = jms();
    await run('jms.createQueue', { destination: 'probe' });
    const script = extension.asAbsolutePath(path.join('bench', 'editor', 'crowd.mjs'));
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
    const crowd = fork(script, [new URL(broker.connection.identity.stompUrl).port], { env, execArgv: [] });
    try {
      await eventually(() => nodeAt('Embedded Broker', 'Queues')?.row.description, '5,001');
      const range = ['Embedded Broker', 'Queues', 'probe – q498'];
      for (const labels of [range, ['Embedded Broker', 'Applications']]) {
        await eventually(async () => {
          await explorer.tree.view.reveal(nodeAt(...labels), { expand: true, select: false });
          return nodeAt(...labels).children.length > 0;
        }, true);
      }

      const delay = monitorEventLoopDelay({ resolution: 1 });
      delay.enable();
      const lags: number[] = [];
      for (let count = 1; count <= PROBES; count++) {
        await run('jms.sendText', { destination: 'probe', text: 'x' });
        const confirmed = performance.now();
        await eventually(() => nodeAt(...range, 'probe')?.drawn.includes(`${count} pending`), true);
        lags.push(Math.round(performance.now() - confirmed));
      }
      delay.disable();
      lags.sort((a, b) => a - b);
      console.log(`Longest block: ${Math.round(delay.max / 1e6)} ms`);
      console.log(
        `From a confirmed send to its row being handed to VS Code: median ${lags[PROBES >> 1]} ms, longest ${lags.at(-1)} ms`,
      );
      const { total, longest } = await profileHost(() => sleep(20_000), isOurs);
      console.log(`Profile of 20 busy seconds: ${formatShares(total)}`);
      console.log(`Its longest stretch without a pause: ${formatShares(longest)}`);
    } finally {
      crowd.kill();
    }
  });
});
