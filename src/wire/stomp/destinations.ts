import { type Destination, type DestinationKind, membersOf } from '../../jms/destination';

// ActiveMQ's way of writing a destination in a STOMP header, such as `/queue/orders`, which is called a path here.

/** `alias` begins a name that a client chose for its own temporary destination. Only its connection knows that name. */
export const PREFIXES = {
  queue: { name: '/queue/', alias: undefined },
  topic: { name: '/topic/', alias: undefined },
  'temp-queue': { name: '/remote-temp-queue/', alias: '/temp-queue/' },
  'temp-topic': { name: '/remote-temp-topic/', alias: '/temp-topic/' },
} satisfies Record<DestinationKind, { name: string; alias: string | undefined }>;

const KINDS = Object.keys(PREFIXES) as DestinationKind[];

/** `aliasOf` gives the path of a temporary destination that this connection has named itself. */
export function formatPath(destination: Destination, aliasOf: (member: Destination) => string | undefined): string {
  return membersOf(destination)
    .map((member) => aliasOf(member) ?? PREFIXES[member.kind].name + member.name)
    .join(',');
}

/** Returns undefined if the path does not begin with the prefix of a name, as an alias does not. */
export function parsePath(path: string): Destination | undefined {
  const kind = KINDS.find((candidate) => path.startsWith(PREFIXES[candidate].name));
  return kind && { kind, name: path.slice(PREFIXES[kind].name.length) };
}

/** Returns undefined if the path is not an alias. */
export function kindOfAlias(path: string): DestinationKind | undefined {
  return KINDS.find((kind) => PREFIXES[kind].alias && path.startsWith(PREFIXES[kind].alias));
}
