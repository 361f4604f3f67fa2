import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { startServer, type Broker, type Server } from '../broker.ts';
import { cacheFolder, madeOnce } from '../cache.ts';
import { startJvm } from '../java.ts';
import { DEPENDENCY_PLUGIN, maven } from '../maven.ts';
import { freePort } from '../ports.ts';
import type { Program } from '../program.ts';

const VERSION = '2.40.0';
const READY = /AMQ221007/;

/** The unpacked Artemis distribution. */
export async function artemisHome(): Promise<string> {
  const folder = path.join(cacheFolder, `artemis-${VERSION}`);
  await madeOnce(folder, (draft) => {
    console.log(`Fetching ActiveMQ Artemis ${VERSION} with Maven into ${folder}`);
    const artifact = `-Dartifact=org.apache.activemq:apache-artemis:${VERSION}:tar.gz:bin`;
    return maven(draft, [`${DEPENDENCY_PLUGIN}:unpack`, artifact, `-DoutputDirectory=${draft}`]);
  });
  return path.join(folder, `apache-artemis-${VERSION}`);
}

function artemis(home: string, args: string[], properties: Record<string, string> = {}): Program {
  return startJvm(path.join(home, 'lib/artemis-boot.jar'), 'org.apache.activemq.artemis.boot.Artemis', args, {
    properties: { 'artemis.home': home, ...properties },
  });
}

function run(home: string, folder: string, properties: Record<string, string> = {}): Program {
  const loginConfig = path.join(folder, 'etc/login.config');
  return artemis(home, ['run'], {
    'artemis.instance': folder,
    'java.security.auth.login.config': loginConfig,
    ...properties,
  });
}

/** Runs `artemis create`, for a loopback broker that is open to anonymous clients and to admin/admin. */
export async function createArtemisInstance(folder: string, ...options: string[]): Promise<void> {
  const usual = '--silent --force --allow-anonymous --user admin --password admin --no-web --no-autotune --nio';
  await artemis(await artemisHome(), [
    'create',
    ...usual.split(' '),
    '--host',
    '127.0.0.1',
    ...options,
    folder,
  ]).finish();
}

/** Starts the instance in a folder of the caller's. Its broker.xml must listen on `port`. */
export async function startArtemisIn(
  folder: string,
  port: number,
  properties: Record<string, string>,
): Promise<Server> {
  const home = await artemisHome();
  return startServer({ port, dataFolder: folder, ready: READY, launch: () => run(home, folder, properties) });
}

/** An instance as `artemis create` makes it, with OpenWire and STOMP. */
export async function startArtemis(): Promise<Broker> {
  const home = await artemisHome();
  const [port, stompPort] = [await freePort(), await freePort()];
  const server = await startServer({
    port,
    ready: READY,
    async prepare(folder) {
      const without = ['--no-amqp-acceptor', '--no-hornetq-acceptor', '--no-mqtt-acceptor'];
      await createArtemisInstance(folder, '--default-port', `${port}`, ...without);
      const file = path.join(folder, 'etc/broker.xml');
      const config = readFileSync(file, 'utf8')
        .replace('127.0.0.1:61613', `127.0.0.1:${stompPort}`)
        // By default it blocks senders once the disk is 90% full, whatever filled it.
        .replace(/(?<=<max-disk-usage>)\d+/, '-1');
      writeFileSync(file, config);
    },
    launch: (folder) => run(home, folder),
  });
  return Object.assign(server, { stompPort, stompUrl: `stomp://127.0.0.1:${stompPort}` });
}
