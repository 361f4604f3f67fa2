import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { FrameParser } from '../../../src/wire/stomp/frames.ts';
import { encodeFrame } from '../../support/stomp-frames.ts';

/** A STOMP client that hides nothing, closed when the test ends. */
export async function rawStomp(port, { version = '1.2', ...headers } = {}, attemptsLeft = 2) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const parser = new FrameParser();
  const frames = [];
  let receipts = 0;
  socket.on('data', (chunk) => {
    client.bytesRead += chunk.length;
    parser.push(chunk);
    for (let frame; (frame = parser.next());) {
      if (frame.command === 'CONNECTED') parser.version = version;
      const body = Buffer.from(frame.body);
      frames.push({ command: frame.command, headers: Object.fromEntries(frame.headers), body, text: body.toString() });
    }
  });

  const take = async (matches) => {
    await expect.poll(() => frames.some(matches), { interval: 2 }).toBe(true);
    return frames.splice(frames.findIndex(matches), 1)[0];
  };
  const client = {
    socket,
    bytesRead: 0,
    closed: once(socket, 'close').catch(() => {}),
    greeting: undefined,
    write(command, fields = {}, body = '') {
      const entries = Object.entries(fields).map(([name, value]) => [name, String(value)]);
      socket.write(encodeFrame({ command, headers: new Map(entries), body: Buffer.from(body) }, version));
    },
    /** The RECEIPT or ERROR that answers the frame. */
    ask(command, fields = {}, body = '') {
      const receipt = `r${++receipts}`;
      client.write(command, { ...fields, receipt }, body);
      return take((frame) => frame.headers['receipt-id'] === receipt);
    },
    async do(command, fields = {}, body = '') {
      const answer = await client.ask(command, fields, body);
      expect(answer.command, answer.headers.message).toBe('RECEIPT');
    },
    async send(destination, texts, fields = {}) {
      for (const text of texts) await client.do('SEND', { destination, persistent: true, ...fields }, text);
    },
    message: (subscription) =>
      take(
        (frame) =>
          frame.command === 'MESSAGE' && (subscription ?? frame.headers.subscription) === frame.headers.subscription,
      ),
    async messages(count, subscription) {
      const messages = [];
      while (messages.length < count) messages.push(await client.message(subscription));
      return messages;
    },
    /** The texts in a queue, without consuming them. */
    async browse(destination, fields = {}) {
      const id = `browser${++receipts}`;
      client.write('SUBSCRIBE', { id, destination, browser: true, ...fields });
      const texts = [];
      for (let frame; (frame = await client.message(id)).headers.browser !== 'end';) texts.push(frame.text);
      await client.do('UNSUBSCRIBE', { id });
      return texts;
    },
    next: () => take(() => true),
  };
  client.write('CONNECT', { ...(version !== '1.0' && { 'accept-version': version }), host: 'localhost', ...headers });
  await expect.poll(() => frames.length > 0 || socket.closed, { interval: 2 }).toBe(true);
  // If ActiveMQ refuses a login while it is still starting that connection, it closes the socket before its ERROR.
  const mayBeRefused = 'login' in headers || 'client-id' in headers;
  if (frames.length === 0 && mayBeRefused && attemptsLeft > 0)
    return rawStomp(port, { version, ...headers }, attemptsLeft - 1);
  client.greeting = await client.next();
  return client;
}
