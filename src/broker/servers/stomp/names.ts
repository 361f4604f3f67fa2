import { malformed, modifiedUtf8Length } from '../../../jms/bytes';
import { type Destination, type DestinationKind, formatDestination } from '../../../jms/destination';
import { limits } from '../../../jms/limits';
import { formatPath, kindOfAlias, parsePath } from '../../../wire/stomp/destinations';
import type { Broker, Connection } from '../../core';

/** A prefix of another protocol, or one of STOMP's that is mistyped. */
const LOOKS_PREFIXED = /^\/?(temp-)?(queue|topic)s?[:/]/i;

const LONGEST_REFUSED_NAME = 1000;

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

  /** Names the destination of a refused frame. Unlike `read`, it creates nothing and never throws. */
  find(text: string): Destination | undefined {
    const path = text.trim().slice(0, LONGEST_REFUSED_NAME);
    return parsePath(path) ?? this.temporaries.get(path) ?? (path ? { kind: 'queue', name: path } : undefined);
  }

  hasPrefix(text: string): boolean {
    const path = text.trimStart();
    return (parsePath(path) ?? kindOfAlias(path)) !== undefined;
  }

  write(destination: Destination): string {
    return formatPath(destination, (member) => this.aliases.get(formatDestination(member)));
  }

  private readOne(text: string): Destination {
    const known = parsePath(text);
    if (known) return { ...known, name: known.name.trim() };
    const temporary = kindOfAlias(text);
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
    if (!this.broker.find.destination(destination)) this.connection.createDestination(destination);
    return destination;
  }
}
