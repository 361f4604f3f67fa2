import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { startServer, type Broker, type Server } from '../broker.ts';
import { cacheFolder, madeOnce } from '../cache.ts';
import { type JavaOptions, startJvm } from '../java.ts';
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

function artemis(home: string, args: string[], { properties, jvmFlags }: JavaOptions = {}): Program {
  const libraries = path.join(home, 'bin/lib/linux-x86_64');
  return startJvm(path.join(home, 'lib/artemis-boot.jar'), 'org.apache.activemq.artemis.boot.Artemis', args, {
    properties: { 'artemis.home': home, 'java.library.path': libraries, ...properties },
    jvmFlags,
  });
}

function run(home: string, folder: string, { properties, jvmFlags }: JavaOptions = {}): Program {
  const loginConfig = path.join(folder, 'etc/login.config');
  const instance = { 'artemis.instance': folder, 'java.security.auth.login.config': loginConfig };
  return artemis(home, ['run'], { properties: { ...instance, ...properties }, jvmFlags });
}

/** Runs `artemis create`, for a loopback broker that is open to anonymous clients and to admin/admin. */
async function create(folder: string, options: string[]): Promise<void> {
  const usual = '--silent --force --allow-anonymous --user admin --password admin --no-web --host 127.0.0.1';
  await artemis(await artemisHome(), ['create', ...usual.split(' '), ...options, folder]).finish();
}

/** Skips the seconds that `artemis create` spends on measuring the disk. */
const UNTUNED = ['--no-autotune', '--nio'];

export function createArtemisInstance(folder: string, ...options: string[]): Promise<void> {
  return create(folder, [...UNTUNED, ...options]);
}

/** Starts the instance in a folder of the caller's. Its broker.xml must listen on `port`. */
export async function startArtemisIn(
  folder: string,
  port: number,
  properties: Record<string, string>,
): Promise<Server> {
  const home = await artemisHome();
  return startServer({ port, dataFolder: folder, ready: READY, launch: () => run(home, folder, { properties }) });
}

/** An instance as `artemis create` makes it, with OpenWire and STOMP. */
export function startArtemis(): Promise<Broker> {
  return startInstance(UNTUNED);
}

/** For benchmarks: with the journal that `artemis create` chooses and tunes, and the JVM flags of its start script. */
export function startReferenceArtemis(): Promise<Broker> {
  const jvmFlags = ['-XX:AutoBoxCacheMax=20000', '-XX:+UseG1GC', '-XX:+UseStringDeduplication', '-Xms512M', '-Xmx2G'];
  return startInstance([], [...jvmFlags, '--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED']);
}

async function startInstance(options: string[], jvmFlags?: string[]): Promise<Broker> {
  const home = await artemisHome();
  const [port, stompPort] = [await freePort(), await freePort()];
  const server = await startServer({
    port,
    ready: READY,
    async prepare(folder) {
      const without = ['--no-amqp-acceptor', '--no-hornetq-acceptor', '--no-mqtt-acceptor'];
      await create(folder, [...options, '--default-port', `${port}`, ...without]);
      const file = path.join(folder, 'etc/broker.xml');
      const config = readFileSync(file, 'utf8')
        .replace('127.0.0.1:61613', `127.0.0.1:${stompPort}`)
        // By default it blocks senders once the disk is 90% full, whatever filled it.
        .replace(/(?<=<max-disk-usage>)\d+/, '-1');
      writeFileSync(file, config);
    },
    launch: (folder) => run(home, folder, { jvmFlags }),
  });
  return Object.assign(server, { stompPort, stompUrl: `stomp://127.0.0.1:${stompPort}` });
}
