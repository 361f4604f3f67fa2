import { once } from 'node:events';
import { WebSocket } from 'ws';
import { JmsError, messageOf } from '../../../jms/errors';
import { type CallOptions, ConnectError, type Endpoint } from '../../endpoint';
import { dial, formatAddress } from '../dial';
import { Inbox } from '../inbox';
import { Link } from '../link';
import type { Probe, ServerInfo } from '../messaging';
import { newConnectionId } from '../outgoing';
import { refusalOf, withRemedy } from '../refusals';
import { answerTimeFor, anyOf, timeouts } from '../waiting';
import { encodeFrame, type Frame, FrameReader, type Headers, MAX_FRAME_BYTES, withTrueLength } from './frames';

export interface Subscription {
  id: string;
  inbox: Inbox<Frame>;
}

const BEAT_MS = 5000;
const WANTED_BEAT_MS = 10_000;

type OpenOptions = { clientId?: string; lifetime?: AbortSignal } & CallOptions;

/** A STOMP 1.2 connection, over a socket or a WebSocket. */
export class StompLink extends Link<Frame> implements Probe {
  server: ServerInfo = { product: 'unknown', version: undefined };
  /** Called after each message. */
  onMessage: (() => void) | undefined;

  private readonly reader = new FrameReader();
  private webSocket: WebSocket | undefined;
  private loggedIn = false;
  private lastId = 0;

  static async open(endpoint: Endpoint, { clientId, signal, lifetime }: OpenOptions): Promise<StompLink> {
    const { userName: login, password: passcode } = endpoint.login ?? {};
    if (/[\r\n\0]/.test(`${login}${passcode}${clientId}`)) {
      throw new ConnectError('login', 'STOMP cannot carry a line break in a user name, password or client id.');
    }
    const attempt = (spell: (text: string | undefined) => string | undefined): Promise<StompLink> =>
      dial(endpoint, anyOf(signal, lifetime), async (socket, address) => {
        const link = new StompLink(socket, address, lifetime);
        await link.logIn({
          login: spell(login),
          passcode: spell(passcode),
          'client-id': clientId ?? newConnectionId(),
        });
        return link;
      });
    // Classic unescapes the login, against the specification, and we cannot know the server before logging in.
    if (!/\\[rnc\\]/.test(`${login} ${passcode}`)) return attempt((text) => text);
    return attempt((text) => text?.replaceAll('\\', '\\\\')).catch((error) => {
      if (error instanceof ConnectError && error.step === 'login') return attempt((text) => text);
      throw error;
    });
  }

  /** Sends without a receipt. A failure ends the link. */
  post(command: string, headers: Headers): void {
    this.write(encodeFrame(command, headers));
  }

  /** Throws at once if nothing was sent; a rejection comes after the frame has gone out. */
  request(command: string, headers: Headers, signal?: AbortSignal, body?: string | Uint8Array): Promise<void> {
    signal?.throwIfAborted();
    this.checkOpen();
    const receipt = this.nextId();
    const frame = encodeFrame(command, { ...headers, receipt }, body);
    this.write(frame);
    return this.answerTo(receipt, answerTimeFor(frame.length), signal);
  }

  nextId(): string {
    return String(++this.lastId);
  }

  async subscribe(headers: Headers, signal?: AbortSignal): Promise<Subscription> {
    const subscription = { id: this.nextId(), inbox: new Inbox<Frame>(({ body }) => body.length) };
    const { id, inbox } = subscription;
    this.inboxes.set(id, inbox);
    try {
      if (headers.destination?.startsWith('/topic/ActiveMQ.Advisory.')) {
        // With a receipt, Classic cuts the replay of advisories short. The next receipt confirms this frame too.
        const transaction = `after-${id}`;
        this.post('SUBSCRIBE', { ...headers, id });
        this.post('BEGIN', { transaction });
        await this.request('ABORT', { transaction }, signal);
      } else {
        await this.request('SUBSCRIBE', { ...headers, id }, signal);
      }
      return subscription;
    } catch (error) {
      this.inboxes.delete(id);
      if (signal?.aborted) this.unsubscribe(subscription).catch(() => {});
      throw error instanceof ConnectError && error.cause instanceof JmsError ? error.cause : error;
    }
  }

  /** The broker requeues the subscription's unacknowledged messages, and flags them as redelivered. */
  async unsubscribe({ id, inbox }: Subscription): Promise<void> {
    this.inboxes.delete(id);
    inbox.fail(new JmsError('IllegalStateException', 'The consumer is closed.'));
    await this.request('UNSUBSCRIBE', { id });
  }

  protected disconnect(): Promise<void> {
    return this.request('DISCONNECT', {});
  }

  private async logIn(identity: Headers): Promise<void> {
    const { socket, address } = this;
    if (address.webSocketPath === undefined) {
      socket.on('data', (chunk: Buffer) => this.read(() => chunk));
    } else {
      // The handshake must use our socket, which is open, and secure if it should be. VS Code's proxy support gives every
      // HTTP request a socket of its own, except one to a local socket path. So the URL names a path that is never opened.
      this.webSocket = new WebSocket(`ws+unix:/unused:${address.webSocketPath}`, ['v12.stomp'], {
        createConnection: () => socket,
        headers: { Host: formatAddress(address) },
        maxPayload: MAX_FRAME_BYTES,
        perMessageDeflate: false,
      })
        .on('message', (data: Buffer) => this.read(() => withTrueLength(data)))
        .on('error', (error) => this.lose(error.message, error));
      await once(this.webSocket, 'open');
    }
    const heartBeat = `${timeouts.inactivity},${WANTED_BEAT_MS}`;
    this.post('CONNECT', { 'accept-version': '1.2', host: address.host, 'heart-beat': heartBeat, ...identity });
    await this.answerTo('connected', timeouts.answer);
  }

  private write(bytes: Buffer): void {
    if (!this.isOpen) return;
    if (this.webSocket) this.webSocket.send(bytes, { binary: false });
    else this.socket.write(bytes);
  }

  private read(chunk: () => Buffer): void {
    try {
      const bytes = chunk();
      // Another protocol's greeting would read as a frame that never ends.
      const isFirst = !this.webSocket && this.socket.bytesRead === bytes.length;
      if (isFirst && !/^[CE\r\n]/.test(bytes.toString('latin1', 0, 1))) throw new Error('It is not STOMP.');
      for (const frame of this.reader.read(bytes)) this.handle(frame);
    } catch (error) {
      this.lose(`what the broker sent cannot be read. ${messageOf(error)}`, error);
    }
  }

  private handle(frame: Frame): void {
    const { command, headers } = frame;
    if (command === 'CONNECTED') return this.connected(headers);
    if (command === 'RECEIPT') return this.answer(headers.get('receipt-id') ?? '');
    if (command === 'MESSAGE') {
      this.inboxes.get(headers.get('subscription') ?? '')?.put(frame);
      return this.onMessage?.();
    }
    if (!this.loggedIn) return this.answer('connected', refusalIn(frame));
    const refusal = withRemedy(refusalIn(frame));
    const receipt = headers.get('receipt-id');
    if (receipt === undefined) this.lose(refusal.message, refusal);
    else this.answer(receipt, refusal);
  }

  private connected(headers: Frame['headers']): void {
    this.server = serverNamed(headers.get('server') ?? '');
    this.reader.expectLineFeeds = this.server.product === 'ActiveMQ Classic' && !this.webSocket;
    const theirBeat = Number(headers.get('heart-beat')?.split(',')[0]);
    const silentBeats = theirBeat > 0 ? (3 * Math.max(theirBeat, WANTED_BEAT_MS)) / BEAT_MS + 1 : Infinity;
    this.startKeepAlive(BEAT_MS, silentBeats, () => this.write(Buffer.from('\n')));
    this.loggedIn = true;
    this.answer('connected');
  }
}

function serverNamed(header: string): ServerInfo {
  const [, name = '', version] = /^([^/]*)(?:\/(\S+))?/.exec(header) ?? [];
  if (name === 'ActiveMQ') return { product: 'ActiveMQ Classic', version };
  if (/artemis/i.test(name)) return { product: 'ActiveMQ Artemis', version };
  return { product: /^jms.?workbench$/i.test(name) ? 'JMS Workbench' : 'unknown', version };
}

/** The body is a Java stack trace, except for a refusal on grounds of security. */
function refusalIn({ headers, body }: Frame): JmsError {
  const details = Buffer.from(body.subarray(0, 1000)).toString();
  const message = headers.get('message') || details.trim();
  const isSecurity = /not authori[sz]ed|password is invalid|validate user|permission|access.refused/i.test(message);
  const className = /^[\w.$]+(Exception|Error)\b/.exec(details)?.[0] ?? (isSecurity ? 'SecurityException' : '');
  return refusalOf({ className, message });
}
