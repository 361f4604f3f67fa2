// What the editor and the commands do with messages, on a broker whose file routes them.
import { expect, it, onTestFinished } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { openConnection } from '../../../src/operations/connections/open.ts';
import { Forwarding } from '../../../src/operations/forwarding/index.ts';
import { startBroker } from '../../support/broker.ts';
import { saveConfig } from '../../support/servers/read-config.ts';
import { rawStomp } from '../broker/raw-stomp.ts';
import { cli } from '../connections/support.ts';

async function start() {
  const { file } = saveConfig(`<broker><destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>
    <virtualTopic name="events.>" prefix="Readers.*."/>
    <compositeQueue name="in"><forwardTo><topic physicalName="events.in"/><queue physicalName="in"/></forwardTo></compositeQueue>
    <compositeQueue name="sorted"><forwardTo><filteredDestination selector="size = 'big'" queue="big"/></forwardTo></compositeQueue>
  </virtualDestinations></virtualDestinationInterceptor></destinationInterceptors></broker>`);
  const broker = await startBroker({ args: ['--config', file] });
  onTestFinished(() => broker.stop());
  return broker;
}

it('refuses a forwarding rule that the file would lead back to its source', async () => {
  const { connection, close } = await openConnection({ data: (await start()).dataFolder });
  onTestFinished(close);
  const check = (from, to) =>
    new Forwarding().check({ from: { connection, destination: from }, to: { connection, destination: to } });
  for (const [from, to] of [
    [queue('Readers.a.events.in'), topic('events.in')],
    [queue('Readers.a.events.>'), queue('in')],
    [topic('events.*'), queue('in')],
    [queue('other,big'), queue('sorted')],
  ]) {
    await expect(check(from, to)).rejects.toThrow('would make a loop');
  }
  await check(queue('Readers.a.events.out'), queue('in'));
  await check(queue('Consumer.a.VirtualTopic.x'), topic('VirtualTopic.x'));
});

it('does not move a message to a composite queue that would drop it', async () => {
  const broker = await start();
  const client = await rawStomp(broker.stompPort);
  for (const size of ['big', 'small']) await client.send('/queue/orders', [size], { size });
  const move = (size: string) =>
    cli(['move', 'orders', 'sorted', '--selector', `size = '${size}'`, '--yes', '--data', broker.dataFolder]);
  await move('big');
  const { stdout, stderr } = await move('small');
  expect(stdout + stderr).toContain('would reach no queue or subscription');
  expect([await client.browse('/queue/big'), await client.browse('/queue/orders')]).toEqual([['big'], ['small']]);
});
