import type { Application } from '../../jms/applications';
import type { BacklogId, ConnectionInfo, MessageRef } from '../../jms/broker-state';
import { formatTime } from '../../jms/display';
import { JmsError } from '../../jms/errors';
import { type FlowAnswer, type FlowRequest, LONGEST_FLOW_TEXT } from '../../jms/flows';
import { MiB } from '../../jms/limits';
import { formatMessageId } from '../../jms/message';
import { privateKey } from '../../jms/public-keys';
import { counted, formatNumber } from '../../jms/wording';
import type { Applications } from '../applications/applications';
import type { Findings } from '../findings/findings';
import type { ApplicationListeners } from '../listeners/listeners';
import type { DebuggedBroker, RecentMessages } from '../ports';
import type { WhyWaiting } from '../why-waiting';
import { type Chain, chainAround } from './chain';
import { Describer } from './describe';
import { HopLog, type HopRecord } from './hop-log';
import { HopRecorder } from './hop-recorder';
import { Links } from './links';
import { search } from './search';

export interface FlowParts {
  broker: DebuggedBroker;
  recent: RecentMessages;
  applications: Applications;
  listeners: ApplicationListeners;
  whyWaiting: WhyWaiting;
  findings: Findings;
}

const MOST_FLOWS = 20;
/** The share of a search's work after which no further flow is added to the list. */
const GROUPING_SHARE = 0.25;
/** How much of what the broker's last run left in the store is added to the history. */
const MOST_STORED = { messages: 1000, bytes: 8 * MiB };

/** Follows a message through the system. It records hops as they happen, and links them only when somebody asks. */
export class Flows {
  private readonly recorder: HopRecorder;
  private startedAt: number;
  private hasReadStore = false;
  /** The backlogs that may have messages from before this run. */
  private readonly recovered: { backlog: BacklogId; size: number; lastKey: number }[];

  constructor(
    private readonly parts: FlowParts,
    private readonly log = new HopLog(),
  ) {
    const { clock, listeners, inspect } = parts.broker;
    this.startedAt = clock.now();
    this.recorder = new HopRecorder(clock, log, parts.broker.features);
    listeners.on(this.recorder.handlers);
    this.recovered = [...inspect.destinations(), ...inspect.durables()].flatMap(({ backlog }) =>
      backlog?.size ? { backlog: backlog.id, size: backlog.size, lastKey: backlog.lastKey } : [],
    );
  }

  /** Forgets all hops, for a broker that has been emptied. */
  clear(): void {
    this.log.clear();
    this.recovered.length = 0;
    this.startedAt = this.parts.broker.clock.now();
  }

  find(request: FlowRequest): FlowAnswer {
    const text = checkedText(request.text);
    const { log, parts } = this;
    // Any question makes the broker finish the writes that have arrived, so the answer includes them.
    parts.broker.inspect.backlog({ kind: 'scheduled' });
    this.recorder.endCleared();
    this.readStore();
    if (request.stored) this.addAsked(text, request.stored);

    const hops = log.all();
    const found = search(log, hops, text);
    const applications = new Map<ConnectionInfo, Application>();
    const applicationOf = (connection: ConnectionInfo): Application => {
      if (!applications.has(connection)) applications.set(connection, parts.applications.of(connection));
      return applications.get(connection)!;
    };
    const notes = [...found.notes, ...this.describeReach(hops, found.hops.length > 0)];
    if (found.hops.length === 0) return { text, flows: [], more: false, flow: null, notes };

    const links = new Links(log, hops, applicationOf, { value: text, hops: found.asValue ? found.hops : [] });
    const grouped = groupByFlow(links, found.hops);
    const chains: Chain[] = [];
    for (const [, inFlow] of [...grouped.byFirstHop].sort(([a], [b]) => b.serial - a.serial)) {
      const chain = chainAround(links, inFlow);
      // A flow that the limit cut short could look finished, so it is listed only if there is no other.
      if (links.spent >= 1 && chains.length > 0) break;
      chains.push(chain);
    }
    const more = grouped.more || chains.length < grouped.byFirstHop.size;
    const describer = new Describer({ ...parts, log, links, applicationOf });
    const flows = chains.map((chain) => describer.summary(chain));

    // A flow that was picked stays on show when newer ones push it out of the list.
    const [pickedHop] = request.pick === undefined ? [] : links.withMessageId(request.pick);
    const picked = pickedHop && chains.find((chain) => chain.hops.includes(pickedHop));
    const isOnly = chains.length === 1 && !more;
    const chain = picked ?? (pickedHop && more ? chainAround(links, [pickedHop]) : isOnly && chains[0]);
    const flow = chain ? describer.flow(chain) : null;
    if (links.spent >= 1) notes.unshift('The search met its limit on work, so links and flows may be missing.');
    else if (grouped.isCut) notes.unshift('The search met its limit on work before it reached the older messages.');
    if (more) notes.unshift(`More flows match than the newest ${flows.length}. A longer text narrows them down.`);
    return { text, flows, more, flow, notes };
  }

  private describeReach(hops: HopRecord[], hasFound: boolean): string[] {
    if (hops.length < this.log.last - this.log.clearedUpTo) {
      const since = formatTime(hops.find(({ origin }) => origin !== 'stored')?.sentAt ?? this.parts.broker.clock.now());
      return [`History reaches back only to ${since}: the newest ${counted(hops.length, 'hop')}.`];
    }
    if (hasFound) return [];
    const stored = this.recovered.reduce((sum, { size }) => sum + size, 0);
    const unread = stored - hops.filter(({ origin }) => origin === 'stored').length;
    return [
      `History begins when the broker ${this.log.clearedUpTo > 0 ? 'was reset' : 'started'}, at ${formatTime(this.startedAt)}.`,
      ...(unread > 0 ? [`Not searched: ${counted(unread)} stored before then. Browse to one and choose Follow.`] : []),
    ];
  }

  /** Adds the messages that have waited since before this run. It waits for the first search, to keep a start quick. */
  private readStore(): void {
    if (this.hasReadStore) return;
    this.hasReadStore = true;
    const room = { ...MOST_STORED };
    // The smallest backlogs go first, so that one large one does not use up all the room.
    for (const { backlog, lastKey } of this.recovered.toSorted((a, b) => a.size - b.size)) {
      for (const { key, bodyBytes } of this.parts.broker.inspect.waiting(backlog)) {
        if (key > lastKey) break;
        if (room.messages-- <= 0 || (room.bytes -= bodyBytes) < 0) return;
        this.addStored({ backlog, key });
      }
    }
  }

  private addAsked(id: string, { source, key: text }: NonNullable<FlowRequest['stored']>): void {
    const key = privateKey(this.parts.broker.id, text);
    if (key === undefined || source.kind === 'recent' || source.kind === 'transaction') return;
    this.addStored({ backlog: source, key }, id);
  }

  private addStored({ backlog, key }: MessageRef, id?: string): void {
    const { inspect } = this.parts.broker;
    const listed = inspect.peek({ backlog, key });
    if (!listed || (id !== undefined && formatMessageId(listed.head.id) !== id)) return;
    const known = this.log.open.get(backlog.kind === 'scheduled' ? -listed.head.id.brokerSequence : key);
    if (known && this.log.isKept(known)) return;
    // Events name a backlog by the broker's own object.
    this.recorder.addStored(inspect.load({ backlog, key })!, inspect.backlog(backlog)!.id, key, listed.deadline);
  }
}

function checkedText(given: string): string {
  const text = given.trim();
  if (text && text.length <= LONGEST_FLOW_TEXT) return text;
  const problem = text
    ? `The text to follow can have ${formatNumber(LONGEST_FLOW_TEXT)} characters at most.`
    : 'Give a message id, correlation id, trace id, property value or body text to follow.';
  throw new JmsError('JMSException', problem);
}

interface Grouped {
  /** The hops that were found, oldest first, by the first hop of their flow. */
  byFirstHop: Map<HopRecord, HopRecord[]>;
  /** Whether a further flow matches. */
  more: boolean;
  /** Whether the limit on work left older hops out. */
  isCut: boolean;
}

/** Only the newest flows are kept. */
function groupByFlow(links: Links, found: HopRecord[]): Grouped {
  const firstHops = new Map<HopRecord, HopRecord>();
  const byFirstHop = new Map<HopRecord, HopRecord[]>();
  let [more, isCut] = [false, false];
  for (const hop of found.toReversed()) {
    const path = [hop];
    for (let link; !firstHops.has(path.at(-1)!) && (link = links.to(path.at(-1)!));) path.push(link.from);
    const first = firstHops.get(path.at(-1)!) ?? path.at(-1)!;
    for (const each of path) firstHops.set(each, first);
    if (!byFirstHop.has(first) && byFirstHop.size > 0) {
      // Most of the work is kept for the hops that these flows led to, and for a flow that was picked.
      isCut = links.spent >= GROUPING_SHARE;
      more = isCut || byFirstHop.size === MOST_FLOWS;
      if (more) break;
    }
    if (!byFirstHop.has(first)) byFirstHop.set(first, []);
    byFirstHop.get(first)!.push(hop);
  }
  for (const hops of byFirstHop.values()) hops.reverse();
  return { byFirstHop, more, isCut };
}
