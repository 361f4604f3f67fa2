import type { ConnectionInfo, ConsumerInfo } from '../../jms/broker-state';
import { isTemporary, sameDestination } from '../../jms/destination';
import type { HopLink, LinkKind } from '../../jms/flows';
import type { Application } from '../../jms/applications';
import { counted } from '../../jms/wording';
import { type HopLog, type HopRecord, isOfSession, type Origin } from './hop-log';

// Which hop led to which. The broker saw some links itself. The rest come from a value that two messages have in
// common, and only while that value belongs to one piece of work. A missing link is better than a false one.

/** A value that more hops than this have is taken for a constant. */
const LARGEST_GROUP = 500;
/** After this long a silence, a value that is used again starts a new flow, as when a program is run twice. */
const QUIET_MS = 2000;
/** A property or a text links a send only to a message that its sender held then, or at most this long before. */
const JUST_BEFORE_MS = 1000;

export interface Link extends Omit<HopLink, 'from'> {
  from: HopRecord;
}

type ValueKind = 'correlation' | 'trace' | 'property' | 'text';

/** The hops that have one value in common, oldest first. */
interface Group {
  kind: ValueKind;
  value: string;
  hops: HopRecord[];
  /** Worked out on first use. A hop in `shared` has the value in common with unrelated messages. */
  links?: Map<HopRecord, Link>;
  shared?: Set<HopRecord>;
}

const RECORDED: Partial<Record<Origin, [LinkKind, string]>> = {
  transaction: ['transaction', 'It was sent in the transaction that received that message and no other.'],
  subscription: ['copy', "It is this subscription's copy of the publication."],
  'virtual topic': ['copy', "It is the virtual topic's copy for this queue."],
  composite: ['copy', 'It is the copy for one member of the composite destination.'],
  move: ['move', 'That message was moved here by hand, and got a new id.'],
  'dead letter': ['dead letter', 'The broker moved that message here when it could not be delivered.'],
};

/** The links between the hops of the log as it is now. It serves one search. */
export class Links {
  private readonly byMessageId = new Map<string, HopRecord[]>();
  private readonly byValue: Record<ValueKind, Map<string, HopRecord[]>> = {
    correlation: new Map(),
    trace: new Map(),
    property: new Map(),
    text: new Map(),
  };
  /** By the name of a reply-to destination: the messages that name it, and those that were sent to it. */
  private readonly requests = new Map<string, HopRecord[]>();
  private readonly byDestination = new Map<string, HopRecord[]>();
  private readonly recordedChildren = new Map<number, HopRecord[]>();
  private readonly groups = new Map<HopRecord[], Group>();
  private readonly links = new Map<HopRecord, Link | undefined>();
  private readonly first: number;
  private readonly withText: Set<HopRecord>;

  /** `text` is what the user searched for, with the hops that have it as a whole value. */
  constructor(
    private readonly log: HopLog,
    hops: HopRecord[],
    private readonly applicationOf: (connection: ConnectionInfo) => Application,
    private readonly text: { value: string; hops: HopRecord[] },
  ) {
    this.first = hops[0]?.serial ?? 1;
    this.withText = new Set(text.hops.length > LARGEST_GROUP ? [] : text.hops);
    this.byValue.text.set(text.value, text.hops);
    for (const hop of hops) {
      const { messageId, traceId, idProperties, jobId } = log.identifiersOf(hop);
      append(this.byMessageId, messageId, hop);
      if (jobId && jobId !== messageId && !hop.sender) append(this.byMessageId, jobId, hop);
      if (hop.correlationId) append(this.byValue.correlation, hop.correlationId, hop);
      if (traceId) append(this.byValue.trace, traceId, hop);
      for (const property of idProperties) append(this.byValue.property, property, hop);
      if (hop.parent > 0) append(this.recordedChildren, hop.parent, hop);
      if (hop.replyTo && hop.sender) append(this.requests, hop.replyTo.name, hop);
      if (hop.sender && this.requests.has(hop.destination.name)) append(this.byDestination, hop.destination.name, hop);
    }
  }

  withMessageId(id: string): HopRecord[] {
    return this.byMessageId.get(id) ?? [];
  }

  /** The link from the hop that led to this one. That hop is always older, so the links form trees. */
  to(hop: HopRecord): Link | undefined {
    if (!this.links.has(hop)) this.links.set(hop, this.find(hop));
    return this.links.get(hop);
  }

  /** The hops that this one led to, oldest first. */
  from(hop: HopRecord): HopRecord[] {
    const lists = [
      this.withMessageId(this.log.identifiersOf(hop).messageId),
      ...this.groupsOf(hop).map(({ hops }) => hops),
      hop.replyTo ? this.byDestination.get(hop.replyTo.name) : undefined,
    ];
    const candidates = new Set(this.recordedChildren.get(hop.serial));
    for (const list of lists) {
      if (!list || list.length > LARGEST_GROUP) continue;
      for (const other of list) if (other.serial > hop.serial && other.parent === 0) candidates.add(other);
    }
    return [...candidates].filter((other) => this.to(other)?.from === hop).sort((a, b) => a.serial - b.serial);
  }

  /** Sentences on why a correlation id or trace id of this hop linked it to nothing. */
  unusedValuesOf(hop: HopRecord): string[] {
    return this.groupsOf(hop)
      .filter(({ kind }) => kind === 'correlation' || kind === 'trace')
      .filter((group) => group.hops.length > LARGEST_GROUP || this.examine(group).shared!.has(hop))
      .map(
        (group) =>
          `${capitalized(nameOf(group))} is on ${counted(group.hops.length)} that do not form one chain, so it links none of them.`,
      );
  }

  private find(hop: HopRecord): Link | undefined {
    const recorded = RECORDED[hop.origin];
    const parent = hop.parent >= this.first ? this.log.get(hop.parent) : undefined;
    if (recorded && !parent) return undefined;
    if (recorded && parent) {
      const [kind, reason] = recorded;
      if (kind !== 'transaction' || !isReply(hop, parent)) return { from: parent, kind, certain: true, reason };
      return { from: parent, kind: 'reply', certain: true, reason: `It went to that message's JMSReplyTo. ${reason}` };
    }
    const inferred = this.groupsOf(hop).flatMap((group) => this.examine(group).links!.get(hop) ?? []);
    const found = [this.bySameId(hop), ...inferred, this.byReplyTo(hop)];
    return found.find((link) => link?.certain) ?? found.find((link) => link !== undefined);
  }

  private bySameId(hop: HopRecord): Link | undefined {
    const { messageId, jobId } = this.log.identifiersOf(hop);
    const from = this.withMessageId(!hop.sender && jobId ? jobId : messageId)[0];
    if (!from || from.serial >= hop.serial) return undefined;
    if (from.backlog?.kind === 'scheduled' && !hop.sender) {
      return { from, kind: 'schedule', certain: true, reason: 'The scheduler made it from that message.' };
    }
    return { from, kind: 'same id', certain: true, reason: 'It has the same JMSMessageID as that message.' };
  }

  /** For a reply that does not name its request. On a reply queue that several requests share, it could answer any. */
  private byReplyTo(hop: HopRecord): Link | undefined {
    const { name } = hop.destination;
    const [request, another] = this.requests.get(name) ?? [];
    if (!request || another || !hop.sender || !isReply(hop, request) || this.contradict(hop, request)) return undefined;
    if (!isTemporary(hop.destination) && this.byDestination.get(name)?.length !== 1) return undefined;
    const [from] = this.takenBefore(hop, this.withMessageId(this.log.identifiersOf(request).messageId));
    const reason = 'It went to the JMSReplyTo of that message, which its sender had taken. No other message names it.';
    return from && { from, kind: 'reply', certain: false, reason };
  }

  /** The strongest evidence comes first. */
  private groupsOf(hop: HopRecord): Group[] {
    const { messageId, traceId, idProperties } = this.log.identifiersOf(hop);
    return [
      this.group('correlation', hop.correlationId),
      this.group('correlation', messageId),
      this.group('trace', traceId),
      ...idProperties.map((property) => this.group('property', property)),
      this.withText.has(hop) ? this.group('text', this.text.value) : undefined,
    ].filter((group) => group !== undefined);
  }

  private group(kind: ValueKind, value: string | null): Group | undefined {
    const having = value === null ? undefined : this.byValue[kind].get(value);
    if (!having || value === null) return undefined;
    let group = this.groups.get(having);
    if (!group) {
      // A correlation id is often the id of the message that began the exchange.
      const named = kind === 'correlation' ? this.withMessageId(value) : [];
      const hops = named.length > 0 ? [...new Set([...named, ...having])].sort((a, b) => a.serial - b.serial) : having;
      this.groups.set(having, (group = { kind, value, hops }));
    }
    return group;
  }

  /**
   * Links the hops of a group. Work enters the system with a send that no earlier hop of the group explains. If it
   * enters twice at one destination, the value is on two pieces of work. It then links nothing, unless the first had
   * come to rest by then.
   */
  private examine(group: Group): Group {
    if (group.links) return group;
    const links = (group.links = new Map<HopRecord, Link>());
    const shared = (group.shared = new Set<HopRecord>());
    let earlier: HopRecord[] = [];
    let entries: HopRecord[] = [];
    let isShared = false;
    let quietSince = 0;
    for (const hop of group.hops.length > LARGEST_GROUP ? [] : group.hops) {
      const wasQuiet = quietSince + QUIET_MS <= hop.sentAt;
      quietSince = Math.max(quietSince, restedAt(hop));
      if ((wasQuiet || !isShared) && !this.isAlreadyLinked(hop, earlier)) {
        const causes = this.takenBefore(hop, earlier);
        const entry = entries.find(({ destination }) => sameDestination(destination, hop.destination));
        const explained = causes[0] && (!entry || this.comesBack(hop, causes[0], entry));
        if (entry && !explained) {
          if (wasQuiet) [earlier, entries, isShared] = [[], [], false];
          else isShared = true;
        }
        const link = isShared ? undefined : this.linkWithin(group, hop, explained ? causes : [], earlier);
        if (link) links.set(hop, link);
        if (!explained) entries.push(hop);
      }
      earlier.push(hop);
      if (!isShared) continue;
      for (const other of shared.has(earlier[0]!) ? [hop] : earlier) {
        links.delete(other);
        shared.add(other);
      }
    }
    return group;
  }

  /** Whether the broker saw one of the earlier hops lead to this one. */
  private isAlreadyLinked(hop: HopRecord, earlier: HopRecord[]): boolean {
    return hop.parent > 0 ? earlier.some(({ serial }) => serial === hop.parent) : this.bySameId(hop) !== undefined;
  }

  /** Whether a send to the destination where the work entered is that work coming round again, and not new work. */
  private comesBack(hop: HopRecord, cause: HopRecord, entry: HopRecord): boolean {
    const isEntrySession = entry.sender === hop.sender && entry.producer.sessionId === hop.producer.sessionId;
    // A listener that sends its message back for a retry uses its own session, which did not place the order.
    if (closeness(hop, cause) === SAME_SESSION && !isEntrySession && wasHeld(cause, hop)) return true;
    return entry.sender !== undefined && !this.sameApplication(entry.sender, hop.sender!);
  }

  private linkWithin(group: Group, hop: HopRecord, causes: HopRecord[], earlier: HopRecord[]): Link | undefined {
    const { kind, value } = group;
    const weak = kind === 'property' || kind === 'text';
    const both = `Both have ${nameOf(group)}`;
    const from = causes.find((cause) => isReply(hop, cause)) ?? causes[0];
    if (!from) {
      const first = earlier[0];
      if (!first || weak || this.differentTraces(hop, first)) return undefined;
      if (this.log.identifiersOf(first).messageId === value) {
        return { from: first, kind, certain: true, reason: "Its JMSCorrelationID is that message's id." };
      }
      return { from: first, kind, certain: false, reason: `${both}, but its sender took no message that has it.` };
    }

    const isItsId = this.log.identifiersOf(from).messageId === value;
    const named = isItsId ? "Its JMSCorrelationID is that message's id" : both;
    if (kind === 'correlation' && isReply(hop, from)) {
      const certain = causes.filter((cause) => isReply(hop, cause)).length === 1;
      return { from, kind: 'reply', certain, reason: `${named}, and it went to that message's JMSReplyTo.` };
    }
    const justBefore = wasHeld(from, hop) || hop.sentAt - from.endedAt <= JUST_BEFORE_MS;
    if (weak ? !justBefore || this.contradict(hop, from) : !isItsId && this.differentTraces(hop, from))
      return undefined;
    const taken = `its sender ${wasHeld(from, hop) ? 'was holding' : 'had taken'} that message`;
    const rivals = causes.filter((other) => other !== from && rank(hop, other) >= rank(hop, from)).length;
    const others = rivals > 0 ? ` ${counted(rivals, 'other hop')} of this flow could also have led to it.` : '';
    const isOnly = causes.length === 1 || (rivals === 0 && closeness(hop, from) === SAME_SESSION);
    const certain = isOnly && (isItsId || kind === 'trace');
    return { from, kind: isReply(hop, from) ? 'reply' : kind, certain, reason: `${named}, and ${taken}.${others}` };
  }

  /** Those of the hops that this one's sender had taken when it sent it, the likeliest cause first. */
  private takenBefore(hop: HopRecord, hops: HopRecord[]): HopRecord[] {
    const { sender } = hop;
    if (!sender) return [];
    const isSender = ({ connection }: ConsumerInfo): boolean => this.sameApplication(connection, sender);
    const taken = hops.filter((other) => other.takenAfter < hop.serial && consumersOf(other).some(isSender));
    // A listener acknowledges right after it sends, and a call of receive() right before.
    const distance = ({ endedAfter }: HopRecord): number => Math.min(Math.abs(endedAfter + 0.5 - hop.serial), 2 ** 50);
    return taken
      .map((other) => ({ other, rank: rank(hop, other), distance: distance(other) }))
      .sort((a, b) => b.rank - a.rank || a.distance - b.distance || b.other.serial - a.other.serial)
      .map(({ other }) => other);
  }

  private sameApplication(a: ConnectionInfo, b: ConnectionInfo): boolean {
    return a === b || this.applicationOf(a).id === this.applicationOf(b).id;
  }

  private differentTraces(a: HopRecord, b: HopRecord): boolean {
    return differ(this.log.identifiersOf(a).traceId, this.log.identifiersOf(b).traceId);
  }

  /** Whether some id says that the two belong to different work, as two orders of one customer do. */
  private contradict(a: HopRecord, b: HopRecord): boolean {
    const theirs = this.log.identifiersOf(b).idProperties;
    const differs = (property: string): boolean => {
      const name = property.slice(0, property.indexOf('=') + 1);
      return theirs.some((other) => other.startsWith(name) && other !== property);
    };
    return (
      differ(a.correlationId, b.correlationId) ||
      this.differentTraces(a, b) ||
      this.log.identifiersOf(a).idProperties.some(differs)
    );
  }
}

const SAME_SESSION = 2;

/** How near the consumer of `taken` is to the producer of `sent`: 2 in one session, 1 in one connection, else 0. */
function closeness(sent: HopRecord, taken: HopRecord): number {
  const consumers = consumersOf(taken).filter(({ connection }) => connection === sent.sender);
  if (consumers.length === 0) return 0;
  return consumers.some((consumer) => isOfSession(consumer, sent.producer)) ? SAME_SESSION : 1;
}

/** Higher for a likelier cause of the send. Holding counts for more than sharing a connection, which a pool lends out. */
function rank(sent: HopRecord, taken: HopRecord): number {
  return [0, 1, 4][closeness(sent, taken)]! + (wasHeld(taken, sent) ? 2 : 0);
}

function consumersOf({ consumer, earlierConsumers }: HopRecord): ConsumerInfo[] {
  return consumer ? [consumer, ...(earlierConsumers ?? [])] : [];
}

const wasHeld = (taken: HopRecord, sent: HopRecord): boolean => taken.endedAfter >= sent.serial;
const differ = (a: string | null, b: string | null): boolean => Boolean(a && b && a !== b);

function isReply(reply: HopRecord, { replyTo }: HopRecord): boolean {
  return replyTo !== null && sameDestination(replyTo, reply.destination);
}

/** When the last thing happened to a hop. */
function restedAt({ state, sentAt, takenAt, endedAt }: HopRecord): number {
  return state === 'held' || state === 'uncommitted' ? Infinity : Math.max(sentAt, takenAt, endedAt);
}

function nameOf({ kind, value }: Group): string {
  const noun = { correlation: 'correlation id', trace: 'trace id', property: 'property', text: 'text' }[kind];
  return `the ${noun} “${value}”`;
}

const capitalized = (text: string): string => text[0]!.toUpperCase() + text.slice(1);

function append<Key>(lists: Map<Key, HopRecord[]>, key: Key, hop: HopRecord): void {
  const list = lists.get(key);
  if (list) list.push(hop);
  else lists.set(key, [hop]);
}
