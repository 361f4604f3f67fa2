import { dirname, join } from 'node:path';
import type { BrokerEvent } from '../jms/broker-events';
import type { BacklogId } from '../jms/broker-state';
import type { DebugState, FaultSettings, MessageHistory, TimelinePage, TimelineRequest } from '../jms/debugging';
import { formatDestination, isTemporary } from '../jms/destination';
import { messageOf } from '../jms/errors';
import type { Overview } from '../jms/overview';
import { Breakpoints } from './breakpoints';
import { type Crash, Faults } from './faults';
import { Findings } from './findings/findings';
import { createDetectors } from './findings/index';
import { describeLoss } from './findings/losses';
import { History } from './history/history';
import { readMessageHistory } from './history/message-history';
import { previewer } from './history/previews';
import { Recorder } from './history/recorder';
import { namedHistory, readTimeline } from './history/timeline';
import { ApplicationListeners } from './listeners/listeners';
import { Pauses } from './pauses';
import type { DebuggedBroker, Losses, RecentMessages } from './ports';
import { readSaved, writeSaved } from './saved';
import { Stubs } from './stubs/stubs';
import { Testing } from './testing/testing';
import { TrafficCounter } from './traffic';
import { describeTransaction, openTransactions, ROLLED_BACK_FROM_OUTSIDE } from './transactions';
import { nameOf } from './words';
import { Applications } from './applications/applications';
import { Flows } from './flows/flows';
import { WhyWaiting } from './why-waiting';

/** Beside the saved breakpoints, from a crash until the next broker has started. */
const HANDOVER_FILE = 'handover.json';

export interface DebuggerParts {
  broker: DebuggedBroker;
  recent: RecentMessages;
  /** Writes a warning to the broker's log. */
  warn(text: string): void;
  /** Where breakpoints and pauses are kept across restarts. */
  savedFile: string;
  lost: Losses;
  /** Undefined where nothing would start the broker again. */
  crash?: Crash | undefined;
  /** Set if the debugger crashed the broker before this one. */
  crashed?: CrashReport | undefined;
}

/** Why the debugger crashed a broker, and the faults that the next one takes over. */
export interface CrashReport {
  cause: string;
  faults: FaultSettings[];
}

/** The message debugger. It listens to a broker's events, and has a gate in its list. */
export class Debugger {
  readonly history: History;
  readonly applications: Applications;
  readonly applicationListeners: ApplicationListeners;
  readonly flows: Flows;
  readonly traffic: TrafficCounter;
  readonly whyWaiting: WhyWaiting;
  readonly findings: Findings;
  readonly breakpoints: Breakpoints;
  readonly pauses: Pauses;
  readonly faults: Faults;
  readonly stubs: Stubs;
  readonly testing: Testing;
  /** Called after changes in the debugger that come with no event of the broker. */
  readonly listeners = new Set<() => void>();
  private readonly parts: DebuggerParts;
  private savePending = false;
  /** The sequence of the last event before the last reset. */
  private resetAfter = 0;

  constructor(parts: DebuggerParts) {
    const { broker, recent, lost, crash, savedFile } = parts;
    this.parts = parts;
    this.history = new History(broker.clock);
    this.findings = new Findings(broker, this.changed);
    const onChange = (save: boolean): void => (save ? this.saveSoon() : this.changed());
    this.breakpoints = new Breakpoints(broker, this.history, onChange);
    this.pauses = new Pauses(broker, this.history);
    this.faults = new Faults(broker, this.history, this.changed, crash && this.handOverAndCrash);
    this.stubs = new Stubs(broker, this.history, this.changed);

    const { history, findings, breakpoints, pauses, faults, stubs } = this;
    const applications = (this.applications = new Applications(broker, onChange));
    const listeners = (this.applicationListeners = new ApplicationListeners(broker, history, applications));
    const whyWaiting = (this.whyWaiting = new WhyWaiting({
      broker,
      history,
      applications,
      breakpoints,
      pauses,
      faults,
    }));
    this.startDetectors(lost);
    broker.listeners.on(new Recorder(broker.clock, history, broker.features).handlers);
    broker.listeners.add('all', (event) => this.onEvent(event));
    this.flows = new Flows({ broker, recent, applications, listeners, whyWaiting, findings });
    this.traffic = new TrafficCounter(broker, applications, listeners);
    this.testing = new Testing({
      ...{ broker, recent, applications, whyWaiting, breakpoints, pauses, faults, stubs },
      handoverFile: join(dirname(savedFile), HANDOVER_FILE),
      disarm: () => this.disarm(),
      forget: () => this.forget(),
    });
    broker.gates.push({
      send: (connection, message) => void (faults.isActive && faults.beforeSend(connection, message)),
      commit: (transaction) => void (faults.isActive && faults.beforeCommit(transaction)),
      // Breakpoints come last, because letting a released message through uses up its release.
      dispatch: (consumer, ref, message) =>
        !pauses.has(ref.backlog) &&
        (!faults.isActive || faults.allowsDispatch(consumer, ref, message)) &&
        breakpoints.allowsDispatch(ref, message),
      reply: (connection, to, answer) => (faults.isActive ? faults.reply(connection, to, answer) : answer()),
      mayCrash: () => faults.list().some(({ kind }) => kind === 'crash'),
    });
    this.restore();
  }

  state(): DebugState {
    const { inspect } = this.parts.broker;
    return {
      transactions: openTransactions(inspect).map((transaction) =>
        describeTransaction(inspect, transaction, this.applications),
      ),
      findings: this.findings.review(),
      breakpoints: this.breakpoints.list(),
      held: this.breakpoints.held(),
      paused: this.pauses.list(),
      faults: this.faults.list(),
      stubs: this.stubs.list(),
      namesVersion: this.applications.version,
    };
  }

  /** Adds what only the debugger knows to the broker's overview. */
  complete(overview: Overview): Overview {
    const clients = overview.clients?.map((client) => this.applicationListeners.addTo(client));
    return { ...overview, clients, applications: this.applications.list() };
  }

  timeline(request: TimelineRequest): TimelinePage {
    const { broker, recent } = this.parts;
    const { covers } = broker.inspect;
    const { resetAfter } = this;
    // After a reset the timeline is that of another run, which lacks nothing from before.
    const run = resetAfter > 0 ? `${broker.id}/${resetAfter}` : broker.id;
    return readTimeline(
      this.history,
      { run, covers, applications: this.applications, previewOf: previewer(broker.inspect, recent) },
      { ...request, after: Math.max(request.after ?? 0, resetAfter) },
    );
  }

  messageHistory(messageId: string): MessageHistory {
    const { broker, recent } = this.parts;
    const history = namedHistory(this.history, this.applications, messageId);
    return readMessageHistory(history, previewer(broker.inspect, recent), messageId);
  }

  rollBack(transactionId: string): void {
    this.parts.broker.admin.rollBack(transactionId, ROLLED_BACK_FROM_OUTSIDE);
  }

  /** Removes all faults and breakpoints, and resumes all queues. */
  disarm(): void {
    const { faults, breakpoints, pauses } = this;
    const hasSaved = breakpoints.list().length + pauses.list().length > 0;
    faults.remove();
    breakpoints.remove();
    for (const queue of pauses.list()) pauses.set(queue, false);
    if (hasSaved) this.save();
  }

  /** Call it after a change to breakpoints, pauses or the names of applications. */
  save(): void {
    writeSaved(this.parts.savedFile, {
      breakpoints: this.breakpoints
        .list()
        .flatMap(({ destination, selector }) => (isTemporary(destination) ? [] : { destination, selector })),
      paused: this.pauses.list().filter((queue) => !isTemporary(queue)),
      stoppedClocks: this.breakpoints.stoppedClocks(),
      names: this.applications.savedNames,
    });
  }

  readonly changed = (): void => {
    for (const listener of this.listeners) listener();
  };

  private startDetectors(lost: Losses): void {
    const { findings, history, applications, applicationListeners: listeners, whyWaiting, pauses, breakpoints } = this;
    const { broker, recent } = this.parts;
    const { inspect, clock, features } = broker;
    const isStopped = (backlog: BacklogId): boolean => pauses.has(backlog) || breakpoints.holdsIn(backlog);
    findings.use(
      createDetectors(
        { inspect, clock, features, findings, history, applications, listeners, whyWaiting, recent, isStopped },
        lost,
      ),
    );
  }

  private forget(): void {
    this.resetAfter = this.history.last;
    this.history.clear();
    this.history.note('connection', 'the broker was reset');
    this.flows.clear();
    this.traffic.clear();
    this.applicationListeners.clear();
    this.findings.clear();
    this.startDetectors({ exact: true, losses: [] });
    this.changed();
  }

  private readonly handOverAndCrash: Crash = (cause, faults) => {
    try {
      this.testing.beforeCrash();
    } catch (error) {
      this.parts.warn(`The stubs and the record of sent messages could not be saved: ${messageOf(error)}`);
    }
    this.parts.crash!(cause, faults);
  };

  /** Saves once for all the copies of a publication, and before any window or client hears of them. */
  private saveSoon(): void {
    this.changed();
    if (this.savePending) return;
    this.savePending = true;
    queueMicrotask(() => {
      this.savePending = false;
      try {
        this.save();
      } catch (error) {
        this.parts.warn(`The debugger's settings could not be saved: ${messageOf(error)}`);
      }
    });
  }

  private onEvent(event: BrokerEvent): void {
    this.breakpoints.onEvent(event);
    if (this.faults.isActive) this.faults.onEvent(event);
    this.findings.onEvent(event);
  }

  /** Takes over what the broker's last run left. */
  private restore(): void {
    const { history, breakpoints, pauses, faults } = this;
    const { savedFile, warn, crashed, lost } = this.parts;
    if (crashed) history.note('fault', `the broker was crashed and has started again: ${crashed.cause}`);
    else history.note('connection', 'the broker started');
    for (const { owner, count } of lost.losses) {
      const about = owner.kind === 'queue' ? { destination: owner.destination } : { clientId: owner.clientId };
      history.note('dropped', `lost in the restart: ${describeLoss(count, lost.exact)} in ${nameOf(owner)}`, about);
    }
    for (const fault of crashed?.faults ?? []) faults.add(fault);
    try {
      if (crashed) this.testing.afterCrash();
    } catch (error) {
      warn(`The stubs and the record of sent messages were lost in the crash: ${messageOf(error)}`);
    }
    try {
      const saved = readSaved(savedFile);
      this.applications.savedNames = saved.names ?? [];
      for (const queue of saved.paused) pauses.set(queue, true);
      try {
        breakpoints.resumeClocks(saved.stoppedClocks ?? []);
      } finally {
        for (const breakpoint of saved.breakpoints) breakpoints.add(breakpoint);
      }
    } catch (error) {
      warn(`The breakpoints in ${savedFile} could not be restored: ${messageOf(error)}`);
    }
    const stopped = [...breakpoints.list().map(({ destination }) => destination), ...pauses.list()];
    if (stopped.length > 0)
      warn(`A breakpoint or pause still holds messages back on ${stopped.map(formatDestination).join(', ')}.`);
  }
}
