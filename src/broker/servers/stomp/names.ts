import { malformed, modifiedUtf8Length } from '../../../jms/bytes';
import { type Destination, type DestinationKind, formatDestination, membersOf } from '../../../jms/destination';
import { limits } from '../../../jms/limits';
import type { Broker, Connection } from '../../core';

const PREFIXES: Record<DestinationKind, string> = {
  queue: '/queue/',
  topic: '/topic/',
  'temp-queue': '/remote-temp-queue/',
  'temp-topic': '/remote-temp-topic/',
};
const KINDS = Object.keys(PREFIXES) as DestinationKind[];
/** A prefix of another protocol, or one of STOMP's that is mistyped. */
const LOOKS_PREFIXED = /^\/?(temp-)?(queue|topic)s?[:/]/i;

/** Refuses a header that is too long: it could be neither stored nor sent to an OpenWire consumer. */
export function fitting<Value extends string | undefined>(header: string, value: Value): Value {
  if (value === undefined || modifiedUtf8Length(value) <= limits.stringBytes) return value;
  throw malformed(`The ${header} header is longer than ${limits.stringBytes} bytes.`);
}

/** One connection's names for destinations. `/temp-queue/x` makes a temporary queue that only it calls `x`. */
export class Names {
  private readonly broker: Broker;
  private readonly connection: Connection;
  private readonly temporaries = new Map<string, Destination>();
  private readonly aliases = new Map<string, string>();
  private readonly warn: (what: string) => void;
  /** The name of the latest warning, so that a producer's loop is logged once. */
  private warned: string | undefined;

  constructor(broker: Broker, connection: Connection, warn: (what: string) => void) {
    this.warn = warn;
    this.broker = broker;
    this.connection = connection;
  }

  /** A name without a known prefix is a queue, as in ActiveMQ. */
  read(text: string): Destination {
    const [first, ...rest] = text
      .replace(/\?.*/s, '')
      .trim()
      .split(',')
      .map((member) => this.readOne(member));
    const name = rest.length === 0 ? first!.name : [first!, ...rest].map(formatDestination).join(',');
    return { kind: first!.kind, name: fitting('destination', name) };
  }

  hasPrefix(text: string): boolean {
    return /^\s*\/(remote-)?(temp-)?(queue|topic)\//.test(text);
  }

  write(destination: Destination): string {
    return membersOf(destination)
      .map(({ kind, name }) => this.aliases.get(formatDestination({ kind, name })) ?? PREFIXES[kind] + name)
      .join(',');
  }

  private readOne(text: string): Destination {
    const known = KINDS.find((kind) => text.startsWith(PREFIXES[kind]));
    if (known) return { kind: known, name: text.slice(PREFIXES[known].length).trim() };
    const temporary = KINDS.find((candidate) => text.startsWith(`/${candidate}/`));
    if (temporary) return this.temporary(temporary, text);
    const name = text.trim();
    if (LOOKS_PREFIXED.test(name) && this.warned !== name) {
      this.warned = name;
      this.warn(
        `named "${text}". As in ActiveMQ, that is a queue with exactly this name: a STOMP destination starts with /queue/ or /topic/`,
      );
    }
    return { kind: 'queue', name };
  }

  private temporary(kind: DestinationKind, alias: string): Destination {
    let destination = this.temporaries.get(alias);
    if (!destination) {
      destination = { kind, name: `${this.connection.info.connectionId}:${this.temporaries.size + 1}` };
      this.temporaries.set(alias, destination);
      this.aliases.set(formatDestination(destination), alias);
    }
    if (!this.broker.inspect.destination(destination)) this.connection.createDestination(destination);
    return destination;
  }
}
