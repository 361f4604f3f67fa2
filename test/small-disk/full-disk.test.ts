// These mount a disk of 24 MiB, which needs Linux and root.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { startBroker } from '../support/broker.ts';
import { rawStomp } from '../integration/broker/raw-stomp.ts';

const MiB = 2 ** 20;
const destination = '/queue/q';

async function started(options?) {
  const broker = await startBroker(options);
  onTestFinished(() => broker.stop());
  return broker;
}

function smallDisk() {
  const disk = mkdtempSync(path.join(tmpdir(), 'jms-disk-'));
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=24m', 'tmpfs', disk]);
  onTestFinished(() => {
    execFileSync('umount', ['--lazy', disk]);
    rmSync(disk, { recursive: true });
  });
  /** Another program takes all but so many bytes. Returns what frees them again. */
  const fillUp = (left = 0) => {
    const { bavail, bsize } = statfsSync(disk);
    writeFileSync(path.join(disk, 'other'), Buffer.alloc(bavail * bsize - left));
    return () => rmSync(path.join(disk, 'other'));
  };
  return { disk, fillUp };
}

/** Sends in bursts until the broker refuses, and returns how many it has. */
async function fill(stomp, bytes) {
  const burst = Math.ceil(50_000 / (bytes + 300));
  for (let count = 0; ; count += burst) {
    stomp.write('BEGIN', { transaction: 't' });
    for (let n = 0; n < burst; n++)
      stomp.write('SEND', { destination, persistent: true, transaction: 't' }, 'x'.repeat(bytes));
    const answer = await stomp.ask('COMMIT', { transaction: 't' });
    if (answer.command === 'RECEIPT') continue;
    expect(answer.headers.message).toContain('The disk is full');
    return count;
  }
}

test.each([1000, 9000, 1_000_000])(
  'a disk that the broker filled with %i-byte messages empties in one transaction',
  async (bytes) => {
    const broker = await started({ dataFolder: smallDisk().disk });
    const count = await fill(await rawStomp(broker.stompPort), bytes);
    expect(count).toBeGreaterThan((4 * MiB) / (bytes + 300));
    await broker.restart();

    const stomp = await rawStomp(broker.stompPort);
    await stomp.do('SUBSCRIBE', { id: 's', destination, ack: 'client', 'activemq.prefetchSize': count });
    const last = (await stomp.messages(count)).at(-1);
    await stomp.do('BEGIN', { transaction: 't' });
    await stomp.do('ACK', { id: last.headers.ack, transaction: 't' });
    await stomp.do('COMMIT', { transaction: 't' });
    expect(await stomp.browse(destination)).toEqual([]);
    const send = async () => (await stomp.ask('SEND', { destination, persistent: true }, 'x'.repeat(bytes))).command;
    await expect.poll(send).toBe('RECEIPT');
  },
);

test('a start that a full disk stops says so, and a migration goes on once there is room', async () => {
  const { disk, fillUp } = smallDisk();
  for (const extension of ['db', 'db-wal']) {
    const fixture = path.join(import.meta.dirname, `../fixtures/store-format-1-undecided.${extension}.gz`);
    writeFileSync(path.join(disk, `store.${extension}`), gunzipSync(readFileSync(fixture)));
  }
  for (const left of [0, 100_000, 400_000]) {
    const free = fillUp(left);
    await expect(startBroker({ dataFolder: disk })).rejects.toThrow('the disk is full');
    free();
  }
  const stomp = await rawStomp((await started({ dataFolder: disk })).stompPort);
  expect(await stomp.browse('/queue/in')).toHaveLength(6001);
});
