import { type Destination, type DestinationKind, formatDestination, membersOf } from '../../../jms/destination';
import { ensureDestination } from '../../core/destinations';
import type { Broker, Client } from '../../core/model';

const PREFIXES: Record<DestinationKind, string> = {
  queue: '/queue/',
  topic: '/topic/',
  'temp-queue': '/remote-temp-queue/',
  'temp-topic': '/remote-temp-topic/',
};
const KINDS = Object.keys(PREFIXES) as DestinationKind[];

/** One connection's names for destinations. `/temp-queue/x` makes a temporary queue that only it calls `x`. */
export class Names {
  private readonly broker: Broker;
  private readonly client: Client;
  private readonly temporaries = new Map<string, Destination>();
  private readonly aliases = new Map<string, string>();

  constructor(broker: Broker, client: Client) {
    this.broker = broker;
    this.client = client;
  }

  /** A name without a known prefix is a queue, as in ActiveMQ. */
  read(text: string): Destination {
    const [first, ...rest] = text
      .replace(/\?.*/s, '')
      .split(',')
      .map((member) => this.readOne(member.trim()));
    if (rest.length === 0) return first!;
    return { kind: first!.kind, name: [first!, ...rest].map(formatDestination).join(',') };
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
    if (known) return { kind: known, name: text.slice(PREFIXES[known].length) };
    const kind = KINDS.find((candidate) => text.startsWith(`${candidate}://`));
    if (kind) return { kind, name: text.slice(kind.length + 3) };
    const temporary = KINDS.find((candidate) => text.startsWith(`/${candidate}/`));
    return temporary ? this.temporary(temporary, text) : { kind: 'queue', name: text };
  }

  private temporary(kind: DestinationKind, alias: string): Destination {
    let destination = this.temporaries.get(alias);
    if (!destination) {
      destination = { kind, name: `${this.client.connectionId}:${this.temporaries.size + 1}` };
      this.temporaries.set(alias, destination);
      this.aliases.set(formatDestination(destination), alias);
    }
    return ensureDestination(this.broker, destination, this.client).destination;
  }
}
