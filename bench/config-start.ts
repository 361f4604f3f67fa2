// How long our broker and ActiveMQ take to start with the same activemq.xml.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type Server, startBroker } from '../test/support/broker.ts';
import { freePort } from '../test/support/ports.ts';
import { activeMqXml, plugins, security, statistics } from '../test/support/servers/activemq-xml.ts';
import { startActiveMqWith } from '../test/support/servers/activemq.ts';
import { format, median, millisecondsOf, printTable, verdict } from './measure.ts';

const ENTRIES = 200;

export async function measureConfigStart(pairs: number): Promise<void> {
  const entries = Array.from(
    { length: ENTRIES },
    (_, index) => `<policyEntry queue="team${index}.>" prioritizedMessages="true">
      <deadLetterStrategy><individualDeadLetterStrategy queuePrefix="DLQ."/></deadLetterStrategy></policyEntry>`,
  );
  const policy = `<destinationPolicy><policyMap><policyEntries>${entries.join('\n')}</policyEntries></policyMap></destinationPolicy>`;
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  const file = path.join(folder, 'activemq.xml');
  writeFileSync(
    file,
    activeMqXml({ attributes: 'schedulerSupport="true"', elements: policy + plugins(statistics, security) }),
  );

  const port = await freePort();
  const defines = { 'openwire.port': `${port}`, 'stomp.port': `${await freePort()}` };
  const args = ['--config', file, ...Object.entries(defines).flatMap((pair) => ['--define', pair.join('=')])];
  const [ours, theirs]: [number[], number[]] = [[], []];
  try {
    for (let pair = 0; pair < pairs; pair++) {
      ours.push(await timeFreshStart(await startBroker({ args })));
      theirs.push(await timeFreshStart(await startActiveMqWith(file, port, defines, [])));
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  const ratio = median(ours.map((time, index) => time / theirs[index]!));
  const label = `Start to ready, with ${ENTRIES} policy entries and logins (ms)`;
  printTable([
    ['', 'Ours', 'ActiveMQ', 'Ratio', 'Target'],
    [label, format(median(ours)), format(median(theirs)), format(ratio), verdict(ratio, { atMost: 0.15 })],
  ]);
}

/** Times a second start on an emptied data folder, so that preparing the class path or compiled code does not count. */
async function timeFreshStart(server: Server): Promise<number> {
  try {
    await server.kill('SIGTERM');
    rmSync(server.dataFolder, { recursive: true, force: true });
    return await millisecondsOf(() => server.restart());
  } finally {
    await server.stop();
  }
}
