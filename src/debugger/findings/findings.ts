import { type BrokerEvent, type EventHandlers, Listeners } from '../../jms/broker-events';
import type { ConnectionInfo, ConsumerSnapshot, DestinationSnapshot, Inspection } from '../../jms/broker-state';
import type { Cancel, Clock } from '../../jms/clock';
import { type Destination, formatDestination } from '../../jms/destination';
import type { Finding, FindingSubject } from '../../jms/findings';
import type { DebuggedBroker } from '../ports';

const REVIEW_EVERY_MS = 1000;
/** How long a finding about something in the past stands, if nothing clears it sooner. */
export const REMEMBERED_MS = 10 * 60_000;
/** A finding can lapse without any event, so those that are shown are reviewed this often. */
const REVIEW_SHOWN_MS = 60_000;
const MOST_OF_A_KIND = 100;

/** Something that looks wrong. It becomes a finding once it has lasted `patienceMs`. */
export interface Candidate extends Omit<Finding, 'since' | 'messageId'> {
  messageId?: string | undefined;
  patienceMs?: number;
  /** The wait begins again whenever this changes. */
  progress?: number | string;
  /** The connections at fault, which become its last subjects. */
  clients?: (ConnectionInfo | undefined)[];
  /** Whether another finding is only a consequence of this one, and so is not shown. */
  explains?(other: Candidate): boolean;
}

/** What one review has read from the broker, for all detectors to share. */
export interface CurrentState {
  destinations: DestinationSnapshot[];
  consumers: ConsumerSnapshot[];
}

export interface Detector {
  /** The handlers of events that come with every message must cost next to nothing. */
  on?: EventHandlers;
  /** Runs in each review, and yields what looks wrong in the broker's present state. */
  look?(state: CurrentState): Iterable<Candidate>;
}

interface Standing {
  progress: Candidate['progress'];
  firstSeenAt: number;
  foundAt?: number;
  dismissed?: boolean;
}

interface PastFinding {
  kind: Finding['kind'];
  at: number;
  /** Returns undefined once the mistake has been put right. */
  check(): Candidate | undefined;
  /** Set for a finding that stood when its consumer closed. */
  outlivesConsumer?: boolean;
}

/** Turns the detectors' candidates into findings. It reviews them only after a change, or when one has lasted long enough. */
export class Findings {
  private detectors: Detector[] = [];
  private readonly listeners = new Listeners();
  private readonly clock: Clock;
  private readonly inspect: Inspection;
  private readonly changed: () => void;
  private standing = new Map<string, Standing>();
  private readonly past = new Map<string, PastFinding>();
  /** By consumer id: its findings at the last review, and how many messages it had acknowledged by then. */
  private ofConsumers = new Map<string, { acknowledged: number; found: Candidate[] }>();
  private shown = '';
  private timer: { cancel: Cancel; soon: boolean } | undefined;
  private readonly debuggingWindows = new Set<object>();
  private stoppedAt = 0;
  private stoppedFor = 0;
  private lastDebuggedAt = 0;

  constructor({ clock, inspect }: DebuggedBroker, changed: () => void) {
    this.clock = clock;
    this.inspect = inspect;
    this.changed = changed;
  }

  use(detectors: Detector[]): void {
    this.detectors = detectors;
    for (const { on = {} } of detectors) this.listeners.on(on);
    this.listeners.on({ 'consumer-closed': ({ consumer }) => this.keepFindingsOf(consumer) });
  }

  /** Forgets every finding and detector. */
  clear(): void {
    this.detectors = [];
    this.listeners.clear();
    this.standing.clear();
    this.past.clear();
    this.ofConsumers.clear();
  }

  onEvent(event: BrokerEvent): void {
    this.reviewSoon();
    try {
      for (const listener of this.listeners.of(event.type)) listener.onEvent(event);
    } catch {
      // Detectors read messages. A failing disk costs a finding, and must not break off the change under way.
    }
  }

  /** While any window is debugging, no waiting time counts towards a finding: the application may be at a breakpoint. */
  setDebugging(window: object, on: boolean): void {
    const was = this.debuggingWindows.size > 0;
    if (on) this.debuggingWindows.add(window);
    else this.debuggingWindows.delete(window);
    if (was === this.debuggingWindows.size > 0) return;
    const now = (this.lastDebuggedAt = this.clock.now());
    if (was) this.stoppedFor += now - this.stoppedAt;
    else this.stoppedAt = now;
    this.reviewSoon();
  }

  debuggedSince(time: number): boolean {
    return this.debuggingWindows.size > 0 || this.lastDebuggedAt >= time;
  }

  /** Keeps a finding about something that has happened, which the broker's state no longer shows. */
  remember(kind: Finding['kind'], id: string, check: PastFinding['check']): void {
    const known = this.past.delete(id);
    this.past.set(id, { kind, at: this.now(), check });
    if (known || this.past.size <= MOST_OF_A_KIND) return;
    const ofKind = [...this.past].filter(([, other]) => other.kind === kind);
    if (ofKind.length > MOST_OF_A_KIND) this.past.delete(ofKind[0]![0]);
  }

  forget(id: string): void {
    this.past.delete(id);
  }

  remembers(id: string): boolean {
    return this.past.has(id);
  }

  dismiss(id: string): void {
    const standing = this.standing.get(id);
    if (standing) standing.dismissed = true;
  }

  reviewSoon(): void {
    if (!this.timer?.soon) this.reviewAfter(REVIEW_EVERY_MS);
  }

  review(): Finding[] {
    const now = this.now();
    const state = { destinations: this.inspect.destinations(), consumers: this.inspect.consumers() };
    const found: Candidate[] = [];
    const standing = new Map<string, Standing>();
    const counts = new Map<string, number>();
    let next = Infinity;
    for (const candidate of this.candidates(state, now)) {
      const { id, kind, patienceMs = 0, progress } = candidate;
      if (standing.has(id)) continue;
      const old = this.standing.get(id);
      const entry: Standing = old && old.progress === progress ? old : { progress, firstSeenAt: now };
      standing.set(id, entry);
      if (now < entry.firstSeenAt + patienceMs) {
        next = Math.min(next, entry.firstSeenAt + patienceMs);
        continue;
      }
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      entry.foundAt ??= this.clock.now();
      if (counts.get(kind)! <= MOST_OF_A_KIND) found.push(candidate);
    }
    this.standing = standing;
    this.noteConsumers(state, found);
    for (const { at } of this.past.values()) next = Math.min(next, at + REMEMBERED_MS);
    if (found.length > 0) next = Math.min(next, now + REVIEW_SHOWN_MS);
    this.reviewAfter(this.debuggingWindows.size > 0 ? Infinity : Math.max(next - now, REVIEW_EVERY_MS));

    const causes = found.filter((candidate) => candidate.explains);
    const findings = found
      .filter((candidate) => !standing.get(candidate.id)!.dismissed)
      .filter((candidate) => !causes.some((cause) => cause.explains!(candidate)))
      .map((candidate) => toFinding(candidate, standing.get(candidate.id)!.foundAt!));
    const shown = findings.map(({ id, title }) => `${id} ${title}`).join('\n');
    if (shown !== this.shown) this.changed();
    this.shown = shown;
    return findings;
  }

  private *candidates(state: CurrentState, now: number): Generator<Candidate> {
    const all = this.detectors.flatMap((detector) => [...(detector.look?.(state) ?? [])]);
    const kept: Candidate[] = [];
    for (const [id, { at, check, outlivesConsumer }] of this.past) {
      const candidate = now < at + REMEMBERED_MS ? check() : undefined;
      if (candidate) (outlivesConsumer ? kept : all).push(candidate);
      else this.past.delete(id);
    }
    yield* all;
    // What was kept from a closed consumer gives way to a detector's own report of the same mistake.
    const placeOf = ({ kind, subjects }: Candidate): string =>
      `${kind} ${destinationsOf(subjects).map(formatDestination).join()}`;
    const places = new Set(kept.length > 0 ? all.filter(({ patienceMs }) => !patienceMs).map(placeOf) : []);
    for (const candidate of kept.reverse()) {
      if (places.has(placeOf(candidate))) continue;
      places.add(placeOf(candidate));
      yield candidate;
    }
  }

  private noteConsumers({ consumers }: CurrentState, found: Candidate[]): void {
    const byConsumer = Map.groupBy(found, ({ subjects: [first] }) => first?.kind === 'consumer' && first.consumerId);
    this.ofConsumers = new Map();
    for (const { info, acknowledged } of consumers) {
      const own = byConsumer.get(info.id);
      if (own) this.ofConsumers.set(info.id, { acknowledged, found: own });
    }
  }

  /** A user often stops a program before looking, so its findings stay until a message is dequeued where it read. */
  private keepFindingsOf({ info, acknowledged }: ConsumerSnapshot): void {
    const last = this.ofConsumers.get(info.id);
    if (last?.acknowledged !== acknowledged) return;
    for (const candidate of last.found) {
      const subjects = candidate.subjects.filter(({ kind }) => kind !== 'consumer');
      if (subjects.length === 0 || this.past.has(candidate.id)) continue;
      const counts = (): string =>
        destinationsOf(subjects)
          .map((destination) => this.inspect.destination(destination)?.counters.dequeued)
          .join();
      const before = counts();
      const happened = `${candidate.happened} That consumer has since closed.`;
      const kept = { ...candidate, subjects, happened, patienceMs: 0, clients: [info.connection] };
      this.remember(candidate.kind, candidate.id, () => (counts() === before ? kept : undefined));
      this.past.get(candidate.id)!.outlivesConsumer = true;
    }
  }

  private reviewAfter(ms: number): void {
    this.timer?.cancel();
    this.timer = undefined;
    if (ms === Infinity) return;
    const cancel = this.clock.after(ms, () => {
      this.timer = undefined;
      try {
        this.review();
      } catch {
        // A failing disk costs this review. A window that asks for the findings gets the error.
      }
    });
    this.timer = { cancel, soon: ms <= REVIEW_EVERY_MS };
  }

  private now(): number {
    return (this.debuggingWindows.size > 0 ? this.stoppedAt : this.clock.now()) - this.stoppedFor;
  }
}

function destinationsOf(subjects: FindingSubject[]): Destination[] {
  return subjects.flatMap((subject) => (subject.kind === 'destination' ? subject.destination : []));
}

function toFinding(candidate: Candidate, since: number): Finding {
  const { id, kind, title, happened, change, messageId = null, listener, exception, clients = [] } = candidate;
  const connectionIds = new Set(clients.flatMap((client) => client?.connectionId ?? []));
  const connections = Array.from(connectionIds, (connectionId): FindingSubject => ({
    kind: 'connection',
    connectionId,
  }));
  const subjects = [...candidate.subjects, ...connections];
  return { id, kind, subjects, title, happened, change, messageId, since, ...(listener && { listener, exception }) };
}
