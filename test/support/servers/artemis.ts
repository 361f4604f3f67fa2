import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { startServer, type Broker } from '../broker.ts';
import { cacheFolder, madeOnce } from '../cache.ts';
import { startJvm } from '../java.ts';
import { DEPENDENCY_PLUGIN, maven } from '../maven.ts';
import { freePort } from '../ports.ts';

const VERSION = '2.40.0';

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

/** An instance as `artemis create` makes it, with OpenWire and STOMP, open to anonymous clients and to admin/admin. */
export async function startArtemis(): Promise<Broker> {
  const home = await artemisHome();
  const [port, stompPort] = [await freePort(), await freePort()];
  const artemis = (args: string[], properties = {}) =>
    startJvm(path.join(home, 'lib/artemis-boot.jar'), 'org.apache.activemq.artemis.boot.Artemis', args, {
      properties: { 'artemis.home': home, ...properties },
    });
  const server = await startServer({
    port,
    ready: /AMQ221007/,
    async prepare(folder) {
      const options = `--silent --force --allow-anonymous --user admin --password admin --no-web --no-autotune --nio
        --host 127.0.0.1 --default-port ${port} --no-amqp-acceptor --no-hornetq-acceptor --no-mqtt-acceptor`;
      await artemis(['create', ...options.split(/\s+/), folder]).finish();
      const file = path.join(folder, 'etc/broker.xml');
      const config = readFileSync(file, 'utf8')
        .replace('127.0.0.1:61613', `127.0.0.1:${stompPort}`)
        // By default it blocks senders once the disk is 90% full, whatever filled it.
        .replace(/(?<=<max-disk-usage>)\d+/, '-1');
      writeFileSync(file, config);
    },
    launch: (folder) =>
      artemis(['run'], {
        'artemis.instance': folder,
        'java.security.auth.login.config': path.join(folder, 'etc/login.config'),
      }),
  });
  return Object.assign(server, { stompPort, stompUrl: `stomp://127.0.0.1:${stompPort}` });
}
