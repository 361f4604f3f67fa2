// Runs one activemq.xml on real ActiveMQ and on our broker, so that a test can expect the same of both.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { type Broker, startBroker } from '../broker.ts';
import { type JavaClients, startJavaClients } from '../java-clients.ts';
import { freePort } from '../ports.ts';
import { startActiveMqWith } from './activemq.ts';
import { activeMqXml, type FileParts } from './activemq-xml.ts';

export interface SameFile extends FileParts {
  /** Further files beside activemq.xml, by name. */
  files?: Record<string, string | Uint8Array>;
  defines?: Record<string, string>;
  /** Placeholders that get a free port, another for each broker. */
  ports?: string[];
}

/** The fields are set once the tests run, so read them inside a test. */
export interface Side {
  real: boolean;
  broker: Broker;
  /** One JVM serves both sides. */
  clients: JavaClients;
  ports: Record<string, number>;
}

/** Declares `tests` twice, once for each broker. Call it once in a test file: each call starts an ActiveMQ. */
export function describeWithSameFile(title: string, file: SameFile, tests: (side: Side) => void): void {
  describe(title, () => {
    const sides = [{ real: true }, { real: false }] as Side[];
    let folder: string;
    let clients: JavaClients | undefined;

    beforeAll(async () => {
      folder = mkdtempSync(path.join(tmpdir(), 'jms-config-'));
      const files = { 'activemq.xml': activeMqXml(file), ...file.files };
      for (const [name, content] of Object.entries(files)) writeFileSync(path.join(folder, name), content);
      const results = await Promise.allSettled([
        startJavaClients().then((started) => sides.forEach((side) => (side.clients = clients = started))),
        ...sides.map((side) => start(side, path.join(folder, 'activemq.xml'), file)),
      ]);
      for (const result of results) if (result.status === 'rejected') throw result.reason;
    }, 300_000);

    afterAll(async () => {
      await Promise.all([clients?.stop(), ...sides.map((side) => side.broker?.stop())]);
      rmSync(folder, { recursive: true, force: true });
    });

    for (const side of sides) describe(side.real ? 'on ActiveMQ' : 'on ours', () => tests(side));
  });
}

async function start(side: Side, file: string, { defines, ports = [] }: SameFile): Promise<void> {
  side.ports = {};
  for (const name of ['openwire.port', 'stomp.port', ...ports]) side.ports[name] = await freePort();
  const values = Object.entries({ ...side.ports, ...defines }).map(([name, value]) => [name, `${value}`] as const);
  if (!side.real) {
    const args = ['--config', file, ...values.flatMap(([name, value]) => ['--define', `${name}=${value}`])];
    side.broker = await startBroker({ args });
    return;
  }
  const stompPort = side.ports['stomp.port']!;
  const server = await startActiveMqWith(file, side.ports['openwire.port']!, Object.fromEntries(values));
  side.broker = Object.assign(server, { stompPort, stompUrl: `stomp://127.0.0.1:${stompPort}` });
}
