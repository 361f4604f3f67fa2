import { cpus } from 'node:os';
import { type Channel, HANDSHAKE_MS } from './channel';
import { isLoopbackHost } from '../../system/loopback';

/** `recognise` looks at no more than this. */
const TELLING_BYTES = 16;
/**
 * How long a client may say nothing before it counts as one that waits to be greeted. A greeting is fatal to Artemis's
 * client, which in a new JVM speaks after about 25 ms, but after more than a second if the processors are overloaded.
 */
const GREET_AFTER_MS = { idleMachine: 750, otherwise: 2000 };
/** How long the processors are watched before the earlier greeting. */
const WATCH_MS = 500;

/** Guesses from its first bytes which protocol a client is speaking. */
export function recognise(start: Buffer): string | undefined {
  const text = start.toString('latin1', 0, TELLING_BYTES);
  if (/^(GET|POST|PUT|HEAD|DELETE|OPTIONS|PATCH|PRI) /.test(text)) return 'an HTTP request';
  if (/^[\r\n]*(CONNECT|STOMP)\r?\n/.test(text)) return 'STOMP';
  if (text.startsWith('ARTEMIS')) return 'Core';
  if (text.startsWith('AMQP')) return 'AMQP';
  if (text.startsWith('ActiveMQ', 5)) return 'OpenWire';
  if (text.includes('MQTT') || text.includes('MQIsdp')) return 'MQTT';
  return start[0] === 0x16 && start[1] === 3 ? 'a TLS handshake' : undefined;
}

/** Whether further bytes could still make `recognise` name this protocol. */
function mayBecome(protocol: string, start: Buffer): boolean {
  if (protocol === 'Core') return 'ARTEMIS'.startsWith(start.toString('latin1', 0, TELLING_BYTES));
  return start.length < TELLING_BYTES;
}

const idleMs = (): number => cpus().reduce((sum, { times }) => sum + times.idle, 0);

/** Calls back once a silent client has had its time to speak. Returns a function that cancels the wait. */
function afterSilence(channel: Channel, callback: () => void): () => void {
  let early: NodeJS.Timeout | undefined;
  const late = setTimeout(callback, GREET_AFTER_MS.otherwise);
  const watch = (): void => {
    const before = idleMs();
    early = setTimeout(() => idleMs() - before > WATCH_MS / 2 && callback(), WATCH_MS);
  };
  if (isLoopbackHost(channel.remoteAddress ?? '')) early = setTimeout(watch, GREET_AFTER_MS.idleMachine - WATCH_MS);
  return () => [early, late].forEach(clearTimeout);
}

/**
 * Calls `serve` with the protocol that the client's first bytes name, and leaves those bytes unread. A client that is
 * silent or speaks none of them goes to OpenWire or else the first protocol, which greets it or says what is wrong.
 */
export function detect<Name extends string>(
  channel: Channel,
  protocols: Name[],
  serve: (protocol: Name) => void | Promise<void>,
): void {
  let start: Buffer = Buffer.alloc(0);
  let decided = false;
  const fallback = protocols.find((name) => name === 'OpenWire') ?? protocols[0]!;
  const decide = (): void => {
    if (decided || channel.destroyed) return;
    decided = true;
    cancelWait();
    channel.off('data', onData).pause();
    if (start.length > 0) channel.unshift(start);
    const loading = serve(protocols.find((name) => name === recognise(start)) ?? fallback);
    if (loading) void loading.then(() => channel.resume());
    else channel.resume();
  };
  const onData = (chunk: Buffer): void => {
    if (start.length === 0) {
      cancelWait();
      const timer = setTimeout(decide, HANDSHAKE_MS);
      cancelWait = () => clearTimeout(timer);
    }
    start = Buffer.concat([start, chunk]);
    if (recognise(start) || !protocols.some((name) => name !== fallback && mayBecome(name, start))) decide();
  };
  const greetIfSilent = (): void => void (start.length === 0 && decide());
  // After a busy spell timers run before sockets are read, so bytes that have arrived get their turn first.
  let cancelWait = afterSilence(channel, () => setImmediate(greetIfSilent));
  // A health check such as `nc HOST PORT < /dev/null` ends its output at once, and still reads.
  channel.on('data', onData).once('end', greetIfSilent);
  channel.once('close', () => cancelWait());
}
