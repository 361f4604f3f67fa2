import { type Channel, HANDSHAKE_MS } from './channel';

/** `recognise` looks at no more than this. */
const TELLING_BYTES = 16;
/** How long a client may say nothing before it counts as one that waits to be greeted. */
const GREET_AFTER_MS = 2000;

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
    clearTimeout(timer);
    channel.off('data', onData).pause().unshift(start);
    const loading = serve(protocols.find((name) => name === recognise(start)) ?? fallback);
    if (loading) void loading.then(() => channel.resume());
    else channel.resume();
  };
  const onData = (chunk: Buffer): void => {
    if (start.length === 0) {
      clearTimeout(timer);
      timer = setTimeout(decide, HANDSHAKE_MS);
    }
    start = Buffer.concat([start, chunk]);
    if (recognise(start) || !protocols.some((name) => name !== fallback && mayBecome(name, start))) decide();
  };
  // After a busy spell timers run before sockets are read, so bytes that have arrived get their turn first.
  let timer = setTimeout(() => setImmediate(() => start.length === 0 && decide()), GREET_AFTER_MS);
  channel.on('data', onData).once('close', () => clearTimeout(timer));
}
