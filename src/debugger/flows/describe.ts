import { crc32 } from 'node:zlib';
import type { Application } from '../../jms/applications';
import type { ConnectionInfo } from '../../jms/broker-state';
import { formatDestination, isTemporary, sameDestination } from '../../jms/destination';
import { formatTime } from '../../jms/display';
import type { Finding } from '../../jms/findings';
import {
  type Flow,
  type FlowSummary,
  type Hop,
  HOP_TONES,
  type HopState,
  type HopTone,
  type MessagePlace,
} from '../../jms/flows';
import { createMessage } from '../../jms/message';
import { publicKey } from '../../jms/public-keys';
import { summarize } from '../../jms/summary';
import type { WaitingAnswer } from '../../jms/waiting';
import { capitalized, counted, cutTo } from '../../jms/wording';
import type { Findings } from '../findings/findings';
import { describeFailure, type ListenerFailure } from '../listeners/failures';
import type { ApplicationListeners } from '../listeners/listeners';
import type { DebuggedBroker, RecentMessages } from '../ports';
import type { WhyWaiting } from '../why-waiting';
import type { Chain } from './chain';
import type { HopLog, HopRecord } from './hop-log';
import type { Links } from './links';

const PREVIEW_CHARS = 120;
/** The hops of one flow for which the dispatcher is asked why they wait. */
const MOST_EXPLAINED = 25;
/** Only a transaction's first sends are looked through for a hop's message. */
const MOST_UNCOMMITTED = 100;
const PACKAGE = /^([a-z_][\w$]*\.)+(?=[A-Z])/;
const PREPOSITIONS: Record<string, string> = {
  'dead-lettered': 'from',
  dropped: 'at',
  refused: 'at',
  scheduled: 'for',
};
const UNSENT: HopState[] = ['uncommitted', 'rolled back', 'refused'];
const WORST_FIRST: HopTone[] = ['failed', 'stopped', 'active', 'done'];

interface DescriberParts {
  broker: DebuggedBroker;
  recent: RecentMessages;
  listeners: ApplicationListeners;
  whyWaiting: WhyWaiting;
  findings: Findings;
  log: HopLog;
  links: Links;
  applicationOf(connection: ConnectionInfo): Application;
}

/** Turns records of hops into what the user sees. It serves one search. */
export class Describer {
  private explained = 0;
  private readonly thrown = new Map<HopRecord, ListenerFailure | undefined>();

  constructor(private readonly parts: DescriberParts) {}

  summary({ hops }: Chain): FlowSummary {
    const first = hops[0]!;
    // A send that was rolled back is not how a flow stands, since its cause is delivered again.
    const counting = hops.filter((hop) => hop === first || hop.state !== 'rolled back');
    const duplicates = this.duplicatesIn(hops);
    // Once a user has moved a dead letter on, what became of that decides the outcome.
    const moved = hops.filter(({ origin, state }) => origin === 'dead letter' && state === 'moved');
    const retried = new Set(moved.map(({ parent }) => parent));
    const toneOf = (hop: HopRecord): HopTone =>
      retried.has(hop.serial) ? 'done' : duplicates.has(hop) ? 'failed' : HOP_TONES[this.stateOf(hop)];
    const tone = WORST_FIRST.find((each) => counting.some((hop) => toneOf(hop) === each))!;
    const worst = counting.find((hop) => toneOf(hop) === tone)!;
    const where = isTemporary(worst.destination) ? 'a temporary destination' : worst.destination.name;
    const how = duplicates.has(worst) ? 'duplicated' : this.stateOf(worst);
    return {
      id: this.parts.log.identifiersOf(first).messageId,
      startedAt: first.sentAt,
      destination: first.destination,
      sender: this.nameOf(first.sender),
      preview: this.previewOf(first),
      hops: hops.length,
      outcome: tone === 'done' ? 'finished' : `${how} ${PREPOSITIONS[how] ?? 'in'} ${where}`,
      tone,
    };
  }

  flow(chain: Chain): Flow {
    const { links } = this.parts;
    const { hops } = chain;
    const first = hops[0]!;
    const notes = new Set([...chain.notes, ...hops.flatMap((hop) => links.unusedValuesOf(hop))]);
    if (first.origin !== 'send' && !links.to(first)) {
      notes.add('The history does not reach back to what led to the first hop.');
    }
    const isBare = !first.correlationId && !this.parts.log.identifiersOf(first).traceId;
    if (hops.length === 1 && this.stateOf(first) === 'consumed' && isBare) {
      notes.add('This message has no correlation id or trace id. If it led to others, follow a value that they share.');
    }
    const [duplicates, findings] = [this.duplicatesIn(hops), this.parts.findings.review()];
    const described = hops.map((hop) => this.hop(hop, hops, duplicates.get(hop), findings));
    return { ...this.summary(chain), chain: described, notes: [...notes] };
  }

  /** What a listener threw for this hop, if the Spring add-on has reported it. */
  private thrownAt(hop: HopRecord): ListenerFailure | undefined {
    const { listeners, log } = this.parts;
    if (!hop.consumer || listeners.failures.length === 0) return undefined;
    if (!this.thrown.has(hop))
      this.thrown.set(hop, listeners.failureOf(log.identifiersOf(hop).messageId, hop.consumer));
    return this.thrown.get(hop);
  }

  /** The broker saw a lost message as consumed. */
  private stateOf(hop: HopRecord): HopState {
    return hop.state === 'consumed' && this.thrownAt(hop)?.lost ? 'lost' : hop.state;
  }

  /** Each send that a redelivery made an application repeat, with its other copy. */
  private duplicatesIn(hops: HopRecord[]): Map<HopRecord, HopRecord> {
    const { links, log } = this.parts;
    const duplicates = new Map<HopRecord, HopRecord>();
    const sends = hops.filter((hop) => {
      const cause = links.to(hop)?.from;
      return (
        hop.sender && !UNSENT.includes(hop.state) && hop.bodyLength > 0 && cause && cause.firstFailedAfter < Infinity
      );
    });
    const beforeFailure = new Map<string, HopRecord>();
    for (const hop of sends.sort((a, b) => a.serial - b.serial)) {
      const cause = links.to(hop)!.from;
      const body = log.bodyOf(hop);
      if (!body) continue;
      const key = `${cause.serial} ${hop.bodyLength} ${crc32(body)} ${formatDestination(hop.destination)}`;
      const earlier = beforeFailure.get(key);
      if (hop.serial <= cause.firstFailedAfter) beforeFailure.set(key, earlier ?? hop);
      else if (earlier && log.bodyOf(earlier)!.equals(body)) duplicates.set(hop, earlier).set(earlier, hop);
    }
    return duplicates;
  }

  private hop(hop: HopRecord, flow: HopRecord[], duplicate: HopRecord | undefined, findings: Finding[]): Hop {
    const { log, links, listeners, broker } = this.parts;
    const { messageId, traceId } = log.identifiersOf(hop);
    const link = hop === flow[0] ? undefined : links.to(hop);
    const { backlog, consumer } = hop;
    const [state, thrown] = [this.stateOf(hop), this.thrownAt(hop)];
    const until = hop.endedAt || broker.clock.now();
    const queued = hop.key > 0;
    const waiting = this.whyWaiting(hop);
    const tone = duplicate ? 'failed' : HOP_TONES[state];
    const failure =
      tone === 'failed' ? ((hop.exception ?? thrown?.summary)?.replace(PACKAGE, '') ?? hop.cause) : undefined;
    const remarks = [
      duplicate &&
        `It and ${log.identifiersOf(duplicate).messageId} are duplicates: the hop before was delivered again, and led to the same body twice.`,
      thrown && remarkOnThrown(thrown, state),
      waiting?.text,
      waiting?.change,
      ...remarksOn(hop),
      this.missingReplyOf(hop, flow),
      ...findings.map((finding) => remarkOn(finding, hop, messageId)),
    ];
    return {
      id: hop.serial,
      link: link ? { ...link, from: link.from.serial } : null,
      messageId,
      correlationId: hop.correlationId,
      traceId,
      destination: hop.destination,
      subscription: backlog?.kind === 'durable' ? backlog.name : backlog?.kind === 'subscriber' ? 'subscriber' : null,
      preview: this.previewOf(hop),
      sender: this.nameOf(hop.sender),
      sentAt: hop.sentAt,
      consumer: this.nameOf(consumer?.connection),
      listener: consumer && (listeners.methodOf(consumer) ?? thrown?.method),
      exception: thrown?.exception,
      waitedMs: queued ? Math.max(0, (consumer ? hop.takenAt : until) - hop.arrivedAt) : null,
      heldMs: consumer && state !== 'waiting' ? Math.max(0, until - hop.takenAt) : null,
      retries: retriesOf(hop),
      state,
      tone,
      why: duplicate ? 'Duplicate' : (waiting?.title ?? failure ?? null),
      remarks: remarks.filter((remark) => typeof remark === 'string'),
      place: this.placeOf(hop),
    };
  }

  private whyWaiting(hop: HopRecord): WaitingAnswer | undefined {
    const { backlog, key, state, origin } = hop;
    if (!backlog || (state !== 'waiting' && state !== 'held') || this.explained++ >= MOST_EXPLAINED) return undefined;
    // Nobody expects a consumer on a dead-letter queue.
    if (origin === 'dead letter' && !hop.consumer) return undefined;
    return this.parts.whyWaiting.ofMessage({ backlog, key });
  }

  private missingReplyOf({ replyTo, sender }: HopRecord, flow: HopRecord[]): string | undefined {
    if (!replyTo || !sender || flow.some(({ destination }) => sameDestination(destination, replyTo))) return undefined;
    return isTemporary(replyTo) && !this.parts.broker.inspect.destination(replyTo)
      ? 'This flow has no reply to it, and none can come: its JMSReplyTo was temporary and has been deleted.'
      : `It asks for a reply to ${formatDestination(replyTo)}, and this flow has none.`;
  }

  private nameOf(connection: ConnectionInfo | undefined): string | null {
    return connection ? this.parts.applicationOf(connection).name : null;
  }

  private previewOf(hop: HopRecord): string {
    const { destination, bodyType, bodyFormat, compressed, bodyLength } = hop;
    const content = this.parts.log.bodyOf(hop);
    if (!content) return '';
    const message = createMessage({ destination, bodyType, bodyFormat, compressed, content });
    return cutTo(summarize(message, '', bodyLength).preview, PREVIEW_CHARS);
  }

  /** The message itself while it is in its backlog, and after that its destination's recent messages. */
  private placeOf({ backlog, key, state, destination, brokerSequence, endedAt }: HopRecord): MessagePlace | null {
    const { broker, recent } = this.parts;
    if (backlog && key > 0 && endedAt === 0) return { source: backlog, key: publicKey(broker.id, key) };
    if (backlog && (state === 'uncommitted' || state === 'scheduled')) {
      let left = MOST_UNCOMMITTED;
      for (const { head, key: found } of broker.inspect.messages(backlog)) {
        if (head.id.brokerSequence === brokerSequence) return { source: backlog, key: publicKey(broker.id, found) };
        if (--left === 0) break;
      }
    }
    const kept = recent(destination).findLast(({ message }) => message.id.brokerSequence === brokerSequence);
    return kept ? { source: { kind: 'recent', destination }, key: publicKey(broker.id, kept.key) } : null;
  }
}

/** A Java client redelivers from its own buffer. The broker then sees only its rollbacks and its reports of that. */
function retriesOf({ redeliveries, clientRedeliveries, rollbacks }: HopRecord): number {
  return Math.max(rollbacks, redeliveries + clientRedeliveries);
}

/** A finding about the destination may be about another message, so it is only named, and only where the flow stopped. */
function remarkOn(finding: Finding, { state, destination }: HopRecord, messageId: string): string | undefined {
  // The hop says all that this kind of finding would.
  if (['dead-letter', 'dropped-by-policy', 'lost-after-exception'].includes(finding.kind)) return undefined;
  const destinations = finding.subjects.flatMap((each) => (each.kind === 'destination' ? each.destination : []));
  const isHere = destinations.some((each) => sameDestination(each, destination));
  if (finding.messageId === messageId && (isHere || destinations.length === 0)) return `Finding: ${finding.happened}`;
  return isHere && HOP_TONES[state] !== 'done' ? `See the finding “${finding.title}”.` : undefined;
}

function remarkOnThrown(thrown: ListenerFailure, state: HopState): string {
  const words = `${describeFailure(thrown).replace(/\.$/, '')}.`;
  if (state === 'consumed') return `At an earlier delivery, ${words}`;
  return `${capitalized(words)}${thrown.lost ? ' Its session is not transacted, so the message is not delivered again.' : ''}`;
}

function remarksOn({ state, cause, routing, origin, batch, arrivedAt, destination }: HopRecord): string[] {
  const ended = HOP_TONES[state] === 'failed' || state === 'moved' || state === 'copied' || state === 'rescheduled';
  return [
    routing && `It ${routing}.`,
    cause && (ended ? `${capitalized(cause)}.` : `Earlier, ${cause}.`),
    state === 'scheduled' && `It is due at ${formatTime(arrivedAt)}, to go to ${formatDestination(destination)}.`,
    state === 'uncommitted' && 'No consumer sees it before its transaction commits.',
    origin === 'stored' && 'It was sent before the history begins, so its sender is not known.',
    batch > 1 && `Its transaction had received ${counted(batch)}, so that does not tell which one led to it.`,
  ].filter((remark) => typeof remark === 'string');
}
