import type { ConnectionInfo, ConsumerInfo } from '../../jms/broker-state';
import { formatDestination, isTemporary, sameDestination } from '../../jms/destination';
import type { HopLink, LinkKind } from '../../jms/flows';
import type { Application } from '../../jms/applications';
import { capitalized, counted } from '../../jms/wording';
import { type HopLog, type HopRecord, type Origin } from './hop-log';
import { namesMessage, namesOwner } from './identifiers';
import { bodyMatcherFor } from './search';

// Which hop led to which. The broker saw some links itself. The rest come from a value that two messages have in
// common, and only while that value belongs to one piece of work. A missing link is better than a false one.

/** A value that more hops than this have is taken for a constant. */
const LARGEST_GROUP = 500;
/** After this long a silence, a value that is used again starts a new flow, as when a program is run twice. */
const QUIET_MS = 2000;
/** If a sender took a property or text in several flows, it links only to a message held at most this long before. */
const JUST_BEFORE_MS = 1000;
/** The work that one search may spend on links. A step is about one comparison of two hops. */
const MOST_STEPS = 2_000_000;
/** What it costs to look at a hop's ids, and how many bytes of a body count as a step. */
const STEPS_FOR_IDS = 20;
const BYTES_IN_STEP = 32;

export interface Link extends Omit<HopLink, 'from'> {
  from: HopRecord;
}

type ValueKind = 'correlation' | 'trace' | 'property' | 'text';

/** The hops that have one value in common, oldest first. */
interface Group {
  kind: ValueKind;
  value: string;
  hops: HopRecord[];
  examined?: Examined;
}

/** What a group's value says of its hops. */
interface Examined {
  links: Map<HopRecord, Link>;
  /** The hops that `links` has for each hop that they come from. */
  children: Map<HopRecord, HopRecord[]>;
  /** The hops that have the value in common with unrelated messages. */
  shared: Set<HopRecord>;
}

/** A hop's place among the earlier hops of its group, by the group's links and those that the broker saw. */
interface Lineage {
  parent: HopRecord | undefined;
  first: HopRecord;
}

/** The hops of a group up to the one that is being linked, oldest first. */
type Earlier = Map<HopRecord, Lineage>;

const RECORDED: Partial<Record<Origin, [LinkKind, string]>> = {
  transaction: ['transaction', 'It was sent in the transaction that received that message and no other.'],
  subscription: ['copy', "It is this subscription's copy of the publication."],
  'virtual topic': ['copy', "It is the virtual topic's copy for this queue."],
  composite: ['copy', 'It is the copy for one member of the composite destination.'],
  forward: ['copy', 'A rule of the configuration passed that message on to here.'],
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
  private steps = 0;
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

  /** The share of the search's work that is used up. From 1 on, no further group of hops is linked by its value. */
  get spent(): number {
    return this.steps / MOST_STEPS;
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
    const sameId = this.withMessageId(this.log.identifiersOf(hop).messageId);
    const replies = hop.replyTo && this.byDestination.get(hop.replyTo.name);
    const mayBeAnswered =
      replies && replies.length <= LARGEST_GROUP && this.requests.get(hop.replyTo!.name)?.length === 1;
    const candidates = new Set([
      ...(this.recordedChildren.get(hop.serial) ?? []),
      ...(sameId[0] === hop && sameId.length <= LARGEST_GROUP ? sameId : []),
      ...(mayBeAnswered ? replies : []),
      ...this.groupsOf(hop).flatMap((group) => this.examine(group).children.get(hop) ?? []),
    ]);
    this.steps += candidates.size;
    return [...candidates].filter((other) => this.to(other)?.from === hop).sort((a, b) => a.serial - b.serial);
  }

  /** Sentences on why a correlation id or trace id of this hop linked it to nothing. */
  unusedValuesOf(hop: HopRecord): string[] {
    return this.groupsOf(hop)
      .filter(({ kind }) => kind === 'correlation' || kind === 'trace')
      .filter((group) => group.hops.length > LARGEST_GROUP || this.examine(group).shared.has(hop))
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
    let inferred = this.bySameId(hop);
    if (inferred) return inferred;
    for (const group of this.groupsOf(hop)) {
      // A property or text is never certain, so it cannot improve on a link that is already found.
      if (inferred && isWeak(group)) break;
      const link = this.examine(group).links.get(hop);
      if (link?.certain) return link;
      inferred ??= link;
    }
    return inferred ?? this.byReplyTo(hop);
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
    if (this.spent >= 1) return undefined;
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
  private examine(group: Group): Examined {
    if (group.examined) return group.examined;
    const examined: Examined = (group.examined = { links: new Map(), children: new Map(), shared: new Set() });
    const { links, children, shared } = examined;
    if (group.hops.length === 1 || group.hops.length > LARGEST_GROUP) return examined;
    const earlier: Earlier = new Map();
    const entries = new Map<string, HopRecord>();
    let isShared = false;
    let quietSince = 0;
    for (const hop of group.hops) {
      this.steps += STEPS_FOR_IDS;
      if (this.spent >= 1) {
        // A later hop could still show that the value is a constant, so half a group proves nothing.
        links.clear();
        return examined;
      }
      const wasQuiet = quietSince + QUIET_MS <= hop.sentAt;
      quietSince = Math.max(quietSince, restedAt(hop));
      let parent = hop.parent > 0 ? this.log.get(hop.parent) : this.bySameId(hop)?.from;
      const isAlreadyLinked = parent && (hop.parent === 0 || earlier.has(parent));
      if ((wasQuiet || !isShared) && !isAlreadyLinked) {
        const causes = this.takenBefore(hop, earlier.keys());
        const destination = formatDestination(hop.destination);
        const entry = entries.get(destination);
        const explained = causes[0] && (!entry || this.comesBack(hop, causes[0], entry));
        if (entry && !explained) {
          isShared = !wasQuiet;
          if (wasQuiet) for (const each of [earlier, entries]) each.clear();
        }
        const link = isShared ? undefined : this.linkWithin(group, hop, explained ? causes : [], earlier);
        parent = link && (link.certain || !this.isOtherWork(hop, link.from, earlier)) ? link.from : undefined;
        if (parent) links.set(hop, link!);
        if (!explained && !entries.has(destination)) entries.set(destination, hop);
      }
      const lineage = parent && earlier.get(parent);
      earlier.set(hop, { parent: lineage && parent, first: lineage?.first ?? hop });
      if (!isShared) continue;
      for (const other of shared.has(oldestOf(earlier)!) ? [hop] : earlier.keys()) {
        links.delete(other);
        shared.add(other);
      }
    }
    for (const [hop, { from }] of links) append(children, from, hop);
    return examined;
  }

  /** Whether an id property says that a hop belongs to other work than `from`, or than what led to that. */
  private isOtherWork(hop: HopRecord, from: HopRecord, earlier: Earlier): boolean {
    const ids = this.log.identifiersOf(hop).idProperties.filter((property) => !namesMessage(property));
    if (ids.length === 0) return false;
    // A hop that has all of these ids was itself compared with the hops before it.
    for (let at: HopRecord | undefined = from; at; at = earlier.get(at)?.parent) {
      this.steps += ids.length;
      const theirs = this.log.identifiersOf(at).idProperties;
      if (ids.every((property) => theirs.includes(property))) return false;
      if (idsDiffer(ids, theirs)) return true;
    }
    return false;
  }

  /**
   * Whether a send looks like new work from the program that sent the first hop, although that program also took
   * `from`. It applies to a property or text, which two orders may well have in common.
   */
  private isNewWork({ kind, value }: Group, hop: HopRecord, from: HopRecord, first: HopRecord): boolean {
    if (closeness(hop, from) === SAME_SESSION || !first.sender) return false;
    if (!this.sameApplication(first.sender, hop.sender!)) return false;
    const hasValue = (property: string): boolean => property === value || valueOf(property) === value;
    const properties = this.log.identifiersOf(hop).idProperties.filter(hasValue);
    if (properties.length > 0 && properties.every(namesOwner)) return true;
    if (!isSameSender(first, hop)) return false;

    // A caching factory lends the session that placed the order to listeners too, so more evidence is needed.
    if (kind === 'text' && /\d/.test(value)) return false;
    const [body, other] = [this.log.bodyOf(hop), this.log.bodyOf(from)];
    if (!body?.length || !other) return true;
    this.steps += 10 * STEPS_FOR_IDS + (body.length + other.length) / BYTES_IN_STEP;
    if (body.equals(other)) return false;
    return kind === 'text' || ![hop, from].every(bodyMatcherFor(this.log, valueOf(value)));
  }

  /** Whether a send to the destination where the work entered is that work coming round again, and not new work. */
  private comesBack(hop: HopRecord, cause: HopRecord, entry: HopRecord): boolean {
    // A listener that sends its message back for a retry uses its own session, which did not place the order.
    if (closeness(hop, cause) === SAME_SESSION && !isSameSender(entry, hop) && wasHeld(cause, hop)) return true;
    return entry.sender !== undefined && !this.sameApplication(entry.sender, hop.sender!);
  }

  private linkWithin(group: Group, hop: HopRecord, causes: HopRecord[], earlier: Earlier): Link | undefined {
    const { kind, value } = group;
    const weak = isWeak(group);
    const both = `Both have ${nameOf(group)}`;
    const from = causes.find((cause) => isReply(hop, cause)) ?? causes[0];
    if (!from) {
      const first = oldestOf(earlier);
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
    if (weak) {
      const { first } = earlier.get(from)!;
      // A listener that acknowledges first may work for any length of time, so time only decides between flows.
      const justBefore = wasHeld(from, hop) || hop.sentAt - from.endedAt <= JUST_BEFORE_MS;
      if (!justBefore && causes.some((cause) => earlier.get(cause)!.first !== first)) return undefined;
      if (this.contradict(hop, from) || this.isNewWork(group, hop, from, first)) return undefined;
    } else if (!isItsId && this.differentTraces(hop, from)) return undefined;
    const taken = `its sender ${wasHeld(from, hop) ? 'was holding' : 'had taken'} that message`;
    const rankOfFrom = rank(hop, from);
    const rivals = causes.filter((other) => other !== from && rank(hop, other) >= rankOfFrom).length;
    const others = rivals > 0 ? ` ${counted(rivals, 'other hop')} of this flow could also have led to it.` : '';
    const isOnly = causes.length === 1 || (rivals === 0 && closeness(hop, from) === SAME_SESSION);
    const certain = isOnly && (isItsId || kind === 'trace');
    return { from, kind: isReply(hop, from) ? 'reply' : kind, certain, reason: `${named}, and ${taken}.${others}` };
  }

  /** Those of the hops that this one's sender had taken when it sent it. The likeliest cause is first. */
  private takenBefore(hop: HopRecord, hops: Iterable<HopRecord>): HopRecord[] {
    const { sender } = hop;
    if (!sender) return [];
    const isSender = ({ connection }: ConsumerInfo): boolean => this.sameApplication(connection, sender);
    const taken: HopRecord[] = [];
    let best = { index: 0, rank: -1, distance: 0 };
    for (const other of hops) {
      this.steps += 1 + (other.earlierConsumers?.length ?? 0);
      if (other.takenAfter >= hop.serial || !someConsumer(other, isSender)) continue;
      const itsRank = rank(hop, other);
      // A listener acknowledges right after it sends, and a call of receive() right before.
      const distance = Math.min(Math.abs(other.endedAfter + 0.5 - hop.serial), 2 ** 50);
      if (itsRank > best.rank || (itsRank === best.rank && distance <= best.distance)) {
        best = { index: taken.length, rank: itsRank, distance };
      }
      taken.push(other);
    }
    // Newest first, apart from the likeliest.
    const likeliest = taken.splice(best.index, 1);
    return likeliest.concat(taken.reverse());
  }

  private sameApplication(a: ConnectionInfo, b: ConnectionInfo): boolean {
    return a === b || this.applicationOf(a).id === this.applicationOf(b).id;
  }

  private differentTraces(a: HopRecord, b: HopRecord): boolean {
    return differ(this.log.identifiersOf(a).traceId, this.log.identifiersOf(b).traceId);
  }

  /** Whether some id says that the two belong to different work, as two orders of one customer do. */
  private contradict(a: HopRecord, b: HopRecord): boolean {
    return (
      differ(a.correlationId, b.correlationId) ||
      this.differentTraces(a, b) ||
      idsDiffer(this.log.identifiersOf(a).idProperties, this.log.identifiersOf(b).idProperties)
    );
  }
}

const SAME_SESSION = 2;
const RANK_OF_CLOSENESS = [0, 1, 4];

/** How near the consumer of `taken` is to the producer of `sent`: 2 in one session, 1 in one connection, else 0. */
function closeness(sent: HopRecord, taken: HopRecord): number {
  const { sender, producer } = sent;
  if (!someConsumer(taken, ({ connection }) => connection === sender)) return 0;
  const isInSession = (consumer: ConsumerInfo): boolean =>
    consumer.connection === sender && sessionOf(consumer) === producer.sessionId;
  return someConsumer(taken, isInSession) ? SAME_SESSION : 1;
}

const sessions = new WeakMap<ConsumerInfo, number>();

/** A consumer's id ends in its session's number and its own. Reading that for every pair of hops would be slow. */
function sessionOf(consumer: ConsumerInfo): number {
  let session = sessions.get(consumer);
  if (session === undefined) sessions.set(consumer, (session = Number(consumer.id.split(':').at(-2))));
  return session;
}

function isSameSender(a: HopRecord, b: HopRecord): boolean {
  return a.sender === b.sender && a.producer.sessionId === b.producer.sessionId;
}

/** Higher for a likelier cause of the send. Holding counts for more than sharing a connection, which a pool lends out. */
function rank(sent: HopRecord, taken: HopRecord): number {
  return RANK_OF_CLOSENESS[closeness(sent, taken)]! + (wasHeld(taken, sent) ? 2 : 0);
}

function someConsumer({ consumer, earlierConsumers }: HopRecord, fits: (consumer: ConsumerInfo) => boolean): boolean {
  return consumer !== undefined && (fits(consumer) || (earlierConsumers?.some(fits) ?? false));
}

/** Whether the two lists of `name=value` give one name different values. */
function idsDiffer(ours: readonly string[], theirs: readonly string[]): boolean {
  return ours.some((property) => {
    if (theirs.includes(property)) return false;
    const name = property.slice(0, property.indexOf('=') + 1);
    return theirs.some((other) => other.startsWith(name));
  });
}

const valueOf = (property: string): string => property.slice(property.indexOf('=') + 1);
const isWeak = ({ kind }: Group): boolean => kind === 'property' || kind === 'text';
const oldestOf = (earlier: Earlier): HopRecord | undefined => earlier.keys().next().value;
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

function append<Key>(lists: Map<Key, HopRecord[]>, key: Key, hop: HopRecord): void {
  const list = lists.get(key);
  if (list) list.push(hop);
  else lists.set(key, [hop]);
}
