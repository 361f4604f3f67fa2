import { type BrokerEvent, Listeners } from '../../jms/broker-events';
import type { ConsumerSnapshot, DestinationSnapshot, Inspection } from '../../jms/broker-state';
import type { Cancel, Clock } from '../../jms/clock';
import type { Finding } from '../../jms/findings';
import type { DebuggedBroker } from '../ports';

const REVIEW_EVERY_MS = 1000;
/** How long a finding about something in the past stands, if nothing clears it sooner. */
const REMEMBERED_MS = 10 * 60_000;
const MOST_OF_A_KIND = 100;

/** Something that looks wrong. It becomes a finding once it has lasted `patienceMs`. */
export interface Candidate extends Omit<Finding, 'since' | 'messageId'> {
  messageId?: string | undefined;
  patienceMs?: number;
  /** The wait begins again whenever this changes. */
  progress?: number | string;
}

/** What one review has read from the broker, for all detectors to share. */
export interface CurrentState {
  destinations: DestinationSnapshot[];
  consumers: ConsumerSnapshot[];
}

export interface Detector {
  /** The events that `onEvent` gets. Those that come with every message must cost next to nothing. */
  events?: BrokerEvent['type'][];
  onEvent?(event: BrokerEvent): void;
  /** Yields what looks wrong now. */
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
    for (const detector of detectors) this.listeners.add(detector.events ?? [], (event) => detector.onEvent!(event));
  }

  onEvent(event: BrokerEvent): void {
    this.reviewSoon();
    try {
      for (const listener of this.listeners.of(event.type)) listener.onEvent(event);
    } catch {
      // Detectors read messages. A failing disk costs a finding, and must not break off the change under way.
    }
  }

  /** Time stands still for findings while any window is debugging: the application may be at a breakpoint. */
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
    const findings: Finding[] = [];
    const standing = new Map<string, Standing>();
    const counts = new Map<string, number>();
    let next = Infinity;
    for (const { patienceMs = 0, progress, messageId = null, ...candidate } of this.candidates(now)) {
      const { id, kind } = candidate;
      if (standing.has(id)) continue;
      const old = this.standing.get(id);
      const entry: Standing = old && old.progress === progress ? old : { progress, firstSeenAt: now };
      standing.set(id, entry);
      if (now < entry.firstSeenAt + patienceMs) {
        next = Math.min(next, entry.firstSeenAt + patienceMs);
        continue;
      }
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      const since = (entry.foundAt ??= this.clock.now());
      if (!entry.dismissed && counts.get(kind)! <= MOST_OF_A_KIND) findings.push({ ...candidate, messageId, since });
    }
    this.standing = standing;
    for (const { at } of this.past.values()) next = Math.min(next, at + REMEMBERED_MS);
    this.reviewAfter(this.debuggingWindows.size > 0 ? Infinity : Math.max(next - now, REVIEW_EVERY_MS));

    const shown = findings.map(({ id }) => id).join('\n');
    if (shown !== this.shown) this.changed();
    this.shown = shown;
    return findings;
  }

  private *candidates(now: number): Generator<Candidate> {
    const state = { destinations: this.inspect.destinations(), consumers: this.inspect.consumers() };
    for (const detector of this.detectors) yield* detector.look?.(state) ?? [];
    for (const [id, { at, check }] of this.past) {
      const candidate = now < at + REMEMBERED_MS ? check() : undefined;
      if (candidate) yield candidate;
      else this.past.delete(id);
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
