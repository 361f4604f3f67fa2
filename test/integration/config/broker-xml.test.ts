// One broker.xml runs on real Artemis and on our broker, and Artemis's own client must see the same on both.
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { reportOn } from '../../../src/broker/config/read.ts';
import { parseKeyStore } from '../../../src/wire/key-stores/parse.ts';
import { type Server, startBroker } from '../../support/broker.ts';
import { type JavaClients, type Mode, startJavaClients } from '../../support/java-clients.ts';
import { freePort } from '../../support/ports.ts';
import { createArtemisInstance, startArtemisIn } from '../../support/servers/artemis.ts';
import { certificates } from '../../support/servers/certificates.ts';
import { subjects } from '../../support/servers/read-config.ts';
import { besideTheFile, PORTS, scenarioFile } from './broker-xml-file.ts';

const stores = await certificates();
const instance = mkdtempSync(path.join(tmpdir(), 'jms-config-'));
const etc = (name: string) => path.join(instance, 'etc', name);

interface Side {
  name: string;
  ports: Record<string, number>;
  server?: Server;
}

const sides: Side[] = [
  { name: 'Artemis', ports: {} },
  { name: 'ours', ports: {} },
];
let clients: JavaClients;
let count = 0;

beforeAll(async () => {
  [clients] = await Promise.all([startJavaClients('core-jakarta'), createArtemisInstance(instance)]);
  copyFileSync(etc('broker.xml'), etc('created.xml'));
  writeFileSync(etc('broker.xml'), scenarioFile(stores));
  writeFileSync(etc('bootstrap.xml'), readFileSync(etc('bootstrap.xml'), 'utf8').replace('"activemq"', '"shop"'));
  // The user admin stays as `artemis create` wrote it, with a hashed password.
  for (const [name, text] of Object.entries(besideTheFile)) appendFileSync(etc(name), text);

  const results = await Promise.allSettled(
    sides.map(async (side) => {
      for (const name of PORTS) side.ports[name] = await freePort();
      const values = Object.fromEntries(Object.entries(side.ports).map(([name, port]) => [`${name}.port`, `${port}`]));
      if (side.name === 'Artemis') {
        side.server = await startArtemisIn(instance, side.ports.main!, values);
        return;
      }
      const defines = Object.entries(values).flatMap(([name, value]) => ['--define', `${name}=${value}`]);
      side.server = await startBroker({ args: ['--config', etc('broker.xml'), '--no-stomp', ...defines] });
      side.ports.main = side.server.port;
    }),
  );
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}, 300_000);

afterAll(async () => {
  await Promise.all([clients?.stop(), ...sides.map(({ server }) => server?.stop())]);
  rmSync(instance, { recursive: true, force: true, maxRetries: 5 });
});

it('applies all of the scenarios’ file', () => {
  const defines = Object.fromEntries(PORTS.map((name, index) => [`${name}.port`, `${index + 1}`]));
  const report = reportOn({ file: etc('broker.xml'), defines, parseKeyStore });
  expect([report.error, ...subjects(report, 'missing'), ...subjects(report, 'refused')]).toEqual([undefined]);
});

it('misses only other protocols of the file that `artemis create` writes', () => {
  const report = reportOn({ file: etc('created.xml'), defines: {} });
  expect(subjects(report, 'refused')).toEqual([]);
  expect(subjects(report, 'missing')).toEqual([
    '<acceptor uri?protocols>',
    '<acceptor>',
    '<acceptor uri?anycastPrefix>',
    '<acceptor uri?multicastPrefix>',
    '<acceptor uri?protocols>',
    '<acceptor>',
  ]);
});

describe.each(sides)('on $name', (side) => {
  const urlOf = (port = 'main', query = '') => `tcp://127.0.0.1:${side.ports[port]}?${query}`;
  async function open(url: string, mode?: Mode, name = `client${++count}`) {
    const client = await clients.connect(url, name, mode);
    onTestFinished(async () => void (await client.call('close')));
    return client;
  }
  const as = (user: string, password = `${user}-secret`) =>
    open(`core:${urlOf('main', `user=${user}&password=${password}`)}`);
  const admin = (mode?: Mode, name?: string) => open(`core:${urlOf('main', 'user=admin&password=admin')}`, mode, name);
  type Client = Awaited<ReturnType<typeof open>>;

  async function reading(from: string, mode?: Mode) {
    const client = await admin(mode);
    await client.consume(from);
    return client;
  }
  const propertiesOf = async (client: Client, ...names: string[]) => {
    const values = [];
    for (const name of names) values.push(await client.call('property', name));
    return values;
  };
  /** Sends a message and rolls it back so many times. A marker then shows that it is not delivered again. */
  async function fail(queue: string, deliveries: number) {
    const [sender, reader] = [await admin(), await reading(queue, 'SESSION_TRANSACTED')];
    const id = await sender.send(queue, queue);
    for (let delivery = 1; delivery <= deliveries; delivery++) {
      expect((await reader.receive())?.text).toBe(queue);
      await reader.call('rollback');
    }
    await sender.send(queue, 'marker');
    expect(await reader.texts(1)).toEqual(['marker']);
    await reader.call('commit');
    return id;
  }
  /** The texts in a queue, up to a marker that goes straight to it. */
  async function drain(queue: string) {
    const client = await reading(queue);
    await client.send(queue, 'marker', 'priority=0');
    const texts = [];
    for (let text; (text = (await client.receive())!.text) !== 'marker';) texts.push(text);
    await client.call('close-consumer');
    return texts;
  }

  describe('addresses', () => {
    it('shares an anycast address among its queues, by their filters', async () => {
      const sender = await admin();
      await sender.send('fixed.work', 'urgent', 'priority=9');
      await sender.send('fixed.work', 'usual');
      expect(await (await reading('fixed.work::fixed.urgent')).texts(1)).toEqual(['urgent']);
      expect(await (await reading('fixed.work')).texts(1)).toEqual(['usual']);
    });

    it('keeps a multicast address’s messages for its declared queues', async () => {
      const sender = await admin();
      await sender.send('topic://news', 'from Europe', "region='eu'");
      await sender.send('topic://news', 'from Asia', "region='asia'");
      const subscriber = await admin('AUTO_ACKNOWLEDGE', `archive${sides.indexOf(side)}`);
      await subscriber.consume('topic://news', '', 'all');
      expect(await subscriber.texts(2)).toEqual(['from Europe', 'from Asia']);
      expect(await (await reading('news::asia')).texts(1)).toEqual(['from Asia']);
    });

    it('has the older <queues> and <jms> forms', async () => {
      const sender = await admin();
      await sender.send('topic://fixed.old', 'kept');
      expect(await (await reading('fixed.old::old-queue')).texts(1)).toEqual(['kept']);
      await sender.send('fixed.jms', 'small', 'size=1');
      await sender.send('fixed.jms', 'large', 'size=9');
      expect(await (await reading('fixed.jms')).texts(1)).toEqual(['large']);
    });

    it.each([
      ['prices', 'symbol'],
      ['latest.rates', '_AMQ_LVQ_NAME'],
    ])('keeps the last value in %s', async (queue, key) => {
      const sender = await admin();
      for (const text of ['a1', 'b1', 'a2']) await sender.send(queue, text, `${key}='${text[0]}'`);
      expect((await drain(queue)).sort()).toEqual(['a2', 'b1']);
    });

    it.each(['solo', 'exclusive.any'])('gives all of %s to one consumer', async (queue) => {
      const first = await reading(queue);
      await first.send(queue, 'm0');
      expect(await first.texts(1)).toEqual(['m0']);
      await reading(queue);
      await first.sendMany(queue, 4);
      expect(await first.texts(4)).toEqual(['m1', 'm2', 'm3', 'm4']);
    });

    it('keeps the newest messages of a ring', async () => {
      const client = await admin();
      await client.sendMany('ring', 4);
      await expect.poll(() => client.call('browse', 'ring')).toBe('m3 m4');
    });

    it.each(['one', 'single.any'])('refuses a consumer beyond the limit of %s', async (queue) => {
      await reading(queue);
      await expect(reading(queue)).rejects.toThrow(/^JMSException/);
    });

    it('creates nothing where auto-creation is off', async () => {
      const client = await admin();
      await expect(client.send('fixed.unknown', 'x')).rejects.toThrow('There is no queue with name fixed.unknown');
      await expect(client.consume('topic://fixed.unknown')).rejects.toThrow(/There is no topic|does not exist/);
      const classic = await open(urlOf('main', 'jms.userName=admin&jms.password=admin&jms.watchTopicAdvisories=false'));
      await expect(classic.send('fixed.unknown', 'x')).rejects.toThrow(/^InvalidDestinationException/);
    });
  });

  describe('address settings', () => {
    it('takes each setting from the most specific match that has it', async () => {
      const dead = await reading('dead');
      for (const [queue, deliveries] of Object.entries({ retry: 2, 'retry.a.b': 2, 'retry.x': 3, 'retry.once': 1 })) {
        const id = await fail(queue, deliveries);
        expect(await dead.receive()).toMatchObject({ text: queue, id });
        expect(await propertiesOf(dead, '_AMQ_ORIG_ADDRESS', '_AMQ_ORIG_QUEUE')).toEqual([queue, queue]);
      }
    });

    it('drops a message after ten deliveries where no setting matches', async () => {
      await fail('plain', 10);
      expect(await drain('DLQ')).toEqual([]);
    });

    it('drops a dead letter whose address does not exist', async () => {
      await fail('retry.lost', 2);
      expect(await drain('nowhere')).toEqual([]);
    });

    it('creates a dead-letter queue for an address, beside the declared one', async () => {
      await fail('own.orders', 1);
      expect(await (await reading('morgue::failed.own.orders.q')).texts(1)).toEqual(['own.orders']);
      expect(await (await reading('morgue')).texts(1)).toEqual(['own.orders']);
    });

    it('delays each redelivery longer, up to the maximum', async () => {
      const client = await reading('slow', 'SESSION_TRANSACTED');
      await (await admin()).send('slow', 'x');
      await client.receive();
      // Without the maximum the second delay would be ten minutes.
      for (const atLeast of [200, 600]) {
        const start = Date.now();
        await client.call('rollback');
        expect(await client.receive()).toMatchObject({ text: 'x', redelivered: true });
        expect(Date.now() - start).toBeGreaterThanOrEqual(atLeast - 20);
      }
      expect(await client.call('property', 'JMSXDeliveryCount')).toBe('3');
      await client.call('commit');
    });

    it('expires a message after expiry-delay, unless it has its own time', async () => {
      const sender = await admin();
      await sender.send('brief.a', 'own', 'ttl=600000');
      await sender.send('brief.a', 'default');
      const expired = await reading('expired');
      expect(await expired.texts(1)).toEqual(['default']);
      expect(await propertiesOf(expired, '_AMQ_ORIG_ADDRESS')).toEqual(['brief.a']);
      expect(await sender.call('browse', 'brief.a')).toBe('own');
    });

    it('caps the time to live, and creates an expiry queue for an address', async () => {
      const sender = await admin();
      await sender.send('capped', 'long', 'ttl=600000');
      expect(await (await reading('lapsed')).texts(1)).toEqual(['long']);
      expect(await (await reading('lapsed::EXP.capped')).texts(1)).toEqual(['long']);
    });

    it('raises a time to live to min-expiry-delay', async () => {
      const client = await admin();
      await client.send('lasting', 'x', 'ttl=60000');
      await client.consume('lasting', 'JMSExpiration > JMSTimestamp + 500000');
      expect(await client.texts(1)).toEqual(['x']);
    });

    it('deletes a created topic after its last subscriber', async () => {
      await (await reading('topic://team.passing')).call('close-consumer');
      // This user may send to the topic but not create it.
      const writer = await as('writer');
      const send = () => writer.send('topic://team.passing', 'x').catch((error: Error) => error.message);
      await expect.poll(send, { interval: 600, timeout: 30_000 }).toMatch(/CREATE_ADDRESS/);
    });

    it('clears the expiration with no-expiry', async () => {
      const client = await admin();
      await client.send('timeless', 'x', 'ttl=600000');
      await client.consume('timeless', 'JMSExpiration = 0');
      expect(await client.texts(1)).toEqual(['x']);
    });

    it('remembers only id-cache-size duplicate ids', async () => {
      const sender = await admin();
      for (const id of 'aabca') await sender.send('forgetful', id, `_AMQ_DUPL_ID='${id}'`);
      expect(await drain('forgetful')).toEqual([...'abca']);
    });

    it('sends what no queue takes to the dead-letter address', async () => {
      await (await admin()).send('topic://unheard', 'x');
      const dead = await reading('unrouted');
      expect(await dead.texts(1)).toEqual(['x']);
      expect(await propertiesOf(dead, '_AMQ_ORIG_ADDRESS')).toEqual(['unheard']);
    });

    it('deletes a created queue once it is used, empty and without a consumer', async () => {
      const [kept, passing] = [await reading('kept'), await reading('passing')];
      await kept.call('close-consumer');
      await passing.call('close-consumer');
      // This user may browse a queue but not create it.
      const viewer = await as('viewer');
      const browse = (queue: string) => viewer.call('browse', queue).catch((error: Error) => error.message);
      // Our broker counts a browse as a use, so the pauses must be longer than two scans.
      await expect.poll(() => browse('passing'), { interval: 600, timeout: 30_000 }).toMatch(/Exception/);
      expect(await browse('kept')).toBe('');
    });
  });

  describe('diverts', () => {
    it('takes what an exclusive divert selects, and copies the rest', async () => {
      const sender = await admin();
      const id = await sender.send('orders', 'urgent', 'priority=9');
      await sender.send('orders', 'usual');
      const express = await reading('express');
      expect(await express.receive()).toMatchObject({ text: 'urgent', id });
      expect(await express.call('destination')).toBe('express');
      expect(await propertiesOf(express, '_AMQ_ORIG_ADDRESS', '_AMQ_ORIG_QUEUE')).toEqual(['orders', 'to-express']);
      expect(await (await reading('orders')).texts(1)).toEqual(['usual']);
      expect([await drain('audit'), await drain('billing')]).toEqual([['usual'], ['usual']]);
    });

    it('diverts from a topic to a queue, which it creates if it has a routing type', async () => {
      await (await admin()).send('topic://events', 'x');
      expect([await drain('created'), await drain('not-created')]).toEqual([['x'], []]);
    });

    it('reaches a queue of another name at the target, and an undeclared target once it exists', async () => {
      const subscriber = await reading('topic://undeclared');
      await subscriber.send('topic://relay', 'x');
      expect(await subscriber.texts(1)).toEqual(['x']);
      expect(await (await reading('jobs::job-queue')).texts(1)).toEqual(['x']);
    });
  });

  describe('security', () => {
    const lacking = (user: string, permission: string, where: string) =>
      new RegExp(`^JMSSecurityException: AMQ2\\d+: User: ${user} does not have permission='${permission}' ${where}$`);

    it('refuses a wrong password, hashed or not', async () => {
      for (const user of ['admin', 'writer', 'nobody']) {
        await expect(as(user, 'wrong')).rejects.toThrow(/^JMSSecurityException: AMQ229031: Unable to validate user/);
      }
    });

    it('admits a client without a password as the guest', async () => {
      const guest = await open(`core:${urlOf()}`);
      await guest.send('lobby', 'hello');
      await expect(guest.send('vault', 'x')).rejects.toThrow(lacking('visitor', 'SEND', 'on address vault'));
    });

    it('tells sending, browsing and consuming apart', async () => {
      const [writer, viewer, reader] = [await as('writer'), await as('viewer'), await as('reader')];
      await writer.send('vault', 'gold');
      await expect(reader.send('vault', 'x')).rejects.toThrow(lacking('reader', 'SEND', 'on address vault'));
      const where = 'for queue vault on address vault';
      await expect(viewer.consume('vault')).rejects.toThrow(lacking('viewer', 'CONSUME', where));
      await expect(reader.call('browse', 'vault')).rejects.toThrow(lacking('reader', 'BROWSE', where));
      expect(await viewer.call('browse', 'vault')).toBe('gold');
      await reader.consume('vault');
      expect(await reader.texts(1)).toEqual(['gold']);
      expect(await propertiesOf(reader, 'JMSXUserID')).toEqual(['writer']);
    });

    it('uses only the most specific setting, which can name one queue', async () => {
      await expect((await admin()).send('vault', 'x')).rejects.toThrow(lacking('admin', 'SEND', 'on address vault'));
      const reader = await as('reader');
      await reader.consume('news::europe');
      await expect(reader.consume('news::asia')).rejects.toThrow(
        lacking('reader', 'CONSUME', 'for queue asia on address news'),
      );
    });

    it('asks for each permission to create and delete', async () => {
      const [writer, reader] = [await as('writer'), await as('reader')];
      await expect(writer.send('topic://team.new', 'x')).rejects.toThrow(
        lacking('writer', 'CREATE_ADDRESS', 'on address team.new'),
      );
      await expect(writer.consume('team.new')).rejects.toThrow(
        lacking('writer', 'CREATE_DURABLE_QUEUE', 'for queue team.new on address team.new'),
      );
      await expect(writer.call('temporary-queue')).rejects.toThrow(/CREATE_NON_DURABLE_QUEUE/);
      await expect(reader.consume('topic://team.chat')).rejects.toThrow(/CREATE_NON_DURABLE_QUEUE/);
      await expect(writer.consume('topic://team.chat', '', 'mine')).rejects.toThrow(/CREATE_DURABLE_QUEUE/);
      await reader.consume('topic://team.chat', '', 'mine');
      await reader.call('close-consumer');
      await expect(reader.call('unsubscribe', 'mine')).rejects.toThrow(/DELETE_DURABLE_QUEUE/);
    });

    it('holds for an OpenWire client too', async () => {
      const client = await open(
        urlOf('main', 'jms.userName=reader&jms.password=reader-secret&jms.watchTopicAdvisories=false'),
      );
      await expect(client.send('vault', 'x')).rejects.toThrow(/SecurityException.*permission='SEND' on address vault/);
    });
  });

  describe('acceptors', () => {
    const { trust, client: own, password } = stores;
    const tls = `sslEnabled=true&trustStorePath=${trust.jks}&trustStorePassword=${password}`;

    it('serves TLS, and logs in by a client’s certificate', async () => {
      const client = await open(`core:${urlOf('tls', `${tls}&keyStorePath=${own.jks}&keyStorePassword=${password}`)}`);
      await expect(client.consume('vault')).rejects.toThrow(/User: billing does not have permission='CONSUME'/);
      await expect(open(`core:${urlOf('tls', `${tls}&callTimeout=2000`)}`)).rejects.toThrow(/^JMSException/);
    });

    it('admits only connectionsAllowed clients', async () => {
      const url = urlOf('small', 'jms.userName=admin&jms.password=admin&jms.watchTopicAdvisories=false');
      await open(url);
      await expect(open(url)).rejects.toThrow(/Exception/);
    });

    it('serves only the protocols that an acceptor lists', async () => {
      await open(`core:${urlOf('core', 'user=admin&password=admin')}`);
      await expect(open(urlOf('core', 'jms.userName=admin&jms.password=admin'))).rejects.toThrow(/^JMSException/);
    });
  });
});
