import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseReport } from '../../../src/debugger/listeners/reports.ts';
import { encodeCoreBody } from '../../../src/jms/body.ts';
import { queue } from '../../../src/jms/destination.ts';
import { formatMessageId } from '../../../src/jms/message.ts';
import { attachDebugger } from '../broker/attach-debugger.ts';
import { rigged } from '../broker/rig.ts';

const ORDERS = queue('orders');
const LISTENER = { type: 'listener', id: 'L', className: 'shop.Orders', method: 'on', destination: 'orders' };
const frame = { className: 'shop.Orders', method: 'on', file: 'Orders.java', line: 7 };
const exception = [{ className: 'shop.NoStockException', message: 'none\nleft', frames: [frame], omitted: 2 }];

function start(clientId = 'shop') {
  const [rig] = rigged();
  const { debug } = attachDebugger(rig);
  const client = rig.connect(clientId);
  const report = (fields, from = client) => from.report(JSON.stringify(fields));
  const threw = (messageId, lost = true) => report({ type: 'threw', listenerId: 'L', messageId, lost, exception });
  const methods = () =>
    rig.broker.inspect.consumers().map(({ info }) => debug.applicationListeners.methodOf(info)?.method);
  return { rig, debug, client, report, threw, methods };
}

test('a report that is malformed, unknown or too long changes nothing', () => {
  const { debug, client, report } = start();
  const before = debug.history.last;
  for (const text of ['', '{', 'null', '[]', '{"type":"newer"}', '{"type":"application","name":7}'])
    client.report(text);
  report({ type: 'application', name: 'x'.repeat(40_000) });
  report({ type: 'threw', listenerId: 'unknown', messageId: 'ID:1', exception });
  report(LISTENER);
  for (const broken of [[], [null], [{ className: 'X', frames: [7] }]])
    report({ type: 'threw', listenerId: 'L', messageId: 'ID:1', exception: broken });
  expect([debug.history.last, debug.applications.of(client.info).name]).toEqual([before, 'shop']);

  const anything = fc.record({
    type: fc.constantFrom('listener', 'threw'),
    id: fc.jsonValue(),
    exception: fc.jsonValue(),
  });
  fc.assert(
    fc.property(anything, (fields) => parseReport(JSON.stringify(fields)) === undefined),
    { seed: 1 },
  );
});

test('names are one line, and texts and lists are cut', () => {
  const long = { className: 'a\u001b[2J\nb', message: 'm'.repeat(2000), frames: Array(70).fill(frame), omitted: -1 };
  const chain = [long, ...Array(20).fill(exception[0])];
  const report = parseReport(JSON.stringify({ type: 'threw', listenerId: 'L', exception: chain }));
  expect(report).toMatchObject({ messageId: null, lost: false, exception: { length: 8 } });
  expect(report.exception[0]).toEqual({
    className: 'a [2J b',
    message: `${'m'.repeat(1000)}…`,
    frames: Array(60).fill(frame),
    omitted: 0,
  });
});

test("the application's own name wins over its client id, and the user's name over both", () => {
  const { rig, debug, client, report } = start();
  const nameOf = ({ info }) => debug.applications.of(info).name;
  report({ type: 'application', name: 'web-shop' });
  expect(nameOf(client)).toBe('web-shop');

  const renamed = rig.connect('billing');
  debug.applications.rename(debug.applications.of(renamed.info).id, 'Till');
  renamed.close('none');
  const nextRun = rig.connect('billing');
  report({ type: 'application', name: 'billing-service' }, nextRun);
  expect([nameOf(client), nameOf(nextRun)]).toEqual(['web-shop', 'Till']);
});

test('a consumer that is not named gets the listener of its application only if one alone fits', () => {
  const { rig, client, report, methods } = start();
  rig.consume(client, ORDERS);
  rig.consume(client, ORDERS, { selector: 'urgent' });
  rig.consume(rig.connect('other'), ORDERS);
  report(LISTENER);
  expect(methods()).toEqual(['on', undefined, undefined]);
  report({ ...LISTENER, id: 'M', method: 'also' });
  expect(methods()).toEqual([undefined, undefined, undefined]);
});

test('a loss is a finding until the message comes again, and only the latest exceptions are kept whole', () => {
  const { debug, report, threw } = start();
  report(LISTENER);
  threw('ID:first');
  expect(debug.findings.review()).toMatchObject([
    { kind: 'lost-after-exception', happened: expect.stringContaining('threw shop.NoStockException: none left.') },
  ]);
  report({ type: 'redelivered', listenerId: 'L', messageId: 'ID:first' });
  expect(debug.findings.review()).toEqual([]);

  for (let i = 0; i < 1000; i++) threw(`ID:${i}`);
  expect(debug.findings.review()).toMatchObject([{ title: 'Listener threw and lost at least 1,000 messages' }]);
  expect(debug.messageHistory('ID:0').steps).toMatchObject([{ kind: 'threw', exception }]);
  expect(debug.messageHistory('ID:first').steps).toMatchObject([{ kind: 'threw', exception: undefined }]);
});

test('a message that keeps coming back names the exception', () => {
  const { rig, debug, client, report, threw } = start();
  const message = rig.message(ORDERS, 'tea');
  rig.send(client, message);
  report(LISTENER);
  for (let i = 0; i < 3; i++) {
    const { consumer } = rig.consume(client, ORDERS);
    rig.settle();
    threw(formatMessageId(message.id), false);
    consumer.close('unknown', 'its consumer was closed');
  }
  expect(debug.findings.review()).toMatchObject([
    { kind: 'redelivery-loop', happened: expect.stringContaining('because Orders.on threw shop.NoStock'), exception },
  ]);
});

test("a flow is found by the text of a message from Artemis's client", () => {
  const { rig, debug, client } = start();
  rig.send(client, { ...rig.message(ORDERS, ''), ...encodeCoreBody({ type: 'text', text: 'grüner Tee, order-1' }) });
  expect(debug.flows.find({ text: 'Grüner' }).flow).toMatchObject({ preview: 'grüner Tee, order-1' });
});
