import type { Finding } from '../../../jms/debugging';
import type { Cancel, Clock } from '../../core/clock';
import { type BrokerEvent, Listeners } from '../../core/events';

const REVIEW_EVERY_MS = 1000;
/** How long a finding about something in the past stands, if nothing clears it sooner. */
const REMEMBERED_MS = 10 * 60_000;
const MOST_OF_A_KIND = 100;

/** A finding, once it has stood for long enough. */
export interface Suspicion extends Omit<Finding, 'since' | 'messageId'> {
  messageId?: string | undefined;
  patienceMs?: number;
  /** The wait begins again whenever this changes. */
  progress?: number | string;
}

export interface Detector {
  /** The events that `onEvent` gets. Those that come with every message must cost next to nothing. */
  hears?: BrokerEvent['type'][];
  onEvent?(event: BrokerEvent): void;
  /** What is wrong now. */
  look?(): Iterable<Suspicion>;
}

interface Standing {
  progress: Suspicion['progress'];
  suspectedAt: number;
  foundAt?: number;
  dismissed?: boolean;
}

interface Recollection {
  kind: Finding['kind'];
  at: number;
  /** Undefined once it has been put right. */
  recall(): Suspicion | undefined;
}

/** Turns what detectors suspect into findings. It looks only after a change, or when a suspicion ripens. */
export class Board {
  private detectors: Detector[] = [];
  private readonly hearing = new Listeners();
  private readonly clock: Clock;
  private readonly changed: () => void;
  private standing = new Map<string, Standing>();
  private readonly recollections = new Map<string, Recollection>();
  private shown = '';
  private timer: { cancel: Cancel; soon: boolean } | undefined;
  private readonly debuggers = new Set<object>();
  private stoppedAt = 0;
  private stoppedFor = 0;
  private lastDebuggedAt = 0;

  constructor(clock: Clock, changed: () => void) {
    this.clock = clock;
    this.changed = changed;
  }

  use(detectors: Detector[]): void {
    this.detectors = detectors;
    for (const detector of detectors) this.hearing.add(detector.hears ?? [], (event) => detector.onEvent!(event));
  }

  onEvent(event: BrokerEvent): void {
    this.reviewSoon();
    try {
      for (const listener of this.hearing.of(event.type)) listener.hear(event);
    } catch {
      // Detectors read messages. A failing disk costs a finding, and must not break off the change under way.
    }
  }

  /** Time stands still for findings while any window is debugging: the application may be at a breakpoint. */
  setDebugging(window: object, on: boolean): void {
    const was = this.debuggers.size > 0;
    if (on) this.debuggers.add(window);
    else this.debuggers.delete(window);
    if (was === this.debuggers.size > 0) return;
    const now = (this.lastDebuggedAt = this.clock.now());
    if (was) this.stoppedFor += now - this.stoppedAt;
    else this.stoppedAt = now;
    this.reviewSoon();
  }

  debuggedSince(time: number): boolean {
    return this.debuggers.size > 0 || this.lastDebuggedAt >= time;
  }

  /** Keeps a finding about something that has happened, which the broker's state no longer shows. */
  remember(kind: Finding['kind'], id: string, recall: Recollection['recall']): void {
    const known = this.recollections.delete(id);
    this.recollections.set(id, { kind, at: this.now(), recall });
    if (known || this.recollections.size <= MOST_OF_A_KIND) return;
    const ofKind = [...this.recollections].filter(([, other]) => other.kind === kind);
    if (ofKind.length > MOST_OF_A_KIND) this.recollections.delete(ofKind[0]![0]);
  }

  forget(id: string): void {
    this.recollections.delete(id);
  }

  remembers(id: string): boolean {
    return this.recollections.has(id);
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
    for (const { patienceMs = 0, progress, messageId = null, ...suspicion } of this.suspicions(now)) {
      const { id, kind } = suspicion;
      if (standing.has(id)) continue;
      const old = this.standing.get(id);
      const entry: Standing = old && old.progress === progress ? old : { progress, suspectedAt: now };
      standing.set(id, entry);
      if (now < entry.suspectedAt + patienceMs) {
        next = Math.min(next, entry.suspectedAt + patienceMs);
        continue;
      }
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      const since = (entry.foundAt ??= this.clock.now());
      if (!entry.dismissed && counts.get(kind)! <= MOST_OF_A_KIND) findings.push({ ...suspicion, messageId, since });
    }
    this.standing = standing;
    for (const { at } of this.recollections.values()) next = Math.min(next, at + REMEMBERED_MS);
    this.reviewAfter(this.debuggers.size > 0 ? Infinity : Math.max(next - now, REVIEW_EVERY_MS));

    const shown = findings.map(({ id }) => id).join('\n');
    if (shown !== this.shown) this.changed();
    this.shown = shown;
    return findings;
  }

  private *suspicions(now: number): Generator<Suspicion> {
    for (const detector of this.detectors) yield* detector.look?.() ?? [];
    for (const [id, { at, recall }] of this.recollections) {
      const suspicion = now < at + REMEMBERED_MS ? recall() : undefined;
      if (suspicion) yield suspicion;
      else this.recollections.delete(id);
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
        // As in `onEvent`. A window that asks is told.
      }
    });
    this.timer = { cancel, soon: ms <= REVIEW_EVERY_MS };
  }

  private now(): number {
    return (this.debuggers.size > 0 ? this.stoppedAt : this.clock.now()) - this.stoppedFor;
  }
}
