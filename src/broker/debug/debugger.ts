import type { DebugState, FaultSettings } from '../../jms/debugging';
import { formatDestination, isTemporary } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { BREAKPOINTS_FILE } from '../control/protocol';
import type { Backlog } from '../core/backlog';
import type { BrokerEvent } from '../core/events';
import type { Broker } from '../core/model';
import type { Log } from '../log';
import type { Recent } from '../services/recent';
import { Breakpoints } from './breakpoints';
import { type Crash, Faults } from './faults';
import { Board } from './findings/board';
import { createDetectors } from './findings/index';
import { describeLoss } from './findings/losses';
import { History } from './history/history';
import { Recorder } from './history/recorder';
import { Pauses } from './pauses';
import { readSaved, writeSaved } from './saved';
import { describeTransaction, openTransactions } from './transactions';
import { VolatileCounts } from './volatile';
import { nameOf } from './words';

export interface DebuggerParts {
  broker: Broker;
  recent: Recent;
  log: Log;
  dataFolder: string;
  /** Undefined where nothing would start the broker again. */
  crash?: Crash | undefined;
  /** From the broker before this one, if the debugger crashed it. */
  inherited?: Inheritance | undefined;
}

export interface Inheritance {
  cause: string;
  faults: FaultSettings[];
}

/** The message debugger: it listens to the core's events and stands at its gates. */
export class Debugger {
  readonly history: History;
  readonly board: Board;
  readonly breakpoints: Breakpoints;
  readonly pauses: Pauses;
  readonly faults: Faults;
  /** Told of changes that come with no event of the core. */
  readonly listeners = new Set<() => void>();
  private readonly parts: DebuggerParts;
  private readonly recorder: Recorder;
  private readonly volatile: VolatileCounts;

  constructor(parts: DebuggerParts) {
    const { broker, recent, dataFolder, crash } = parts;
    this.parts = parts;
    this.history = new History(broker.clock);
    this.recorder = new Recorder(broker, this.history);
    this.volatile = new VolatileCounts(broker, dataFolder);
    this.board = new Board(broker.clock, this.changed);
    this.breakpoints = new Breakpoints(broker, this.history, this.changed);
    this.pauses = new Pauses(broker, this.history);
    const lastWords: Crash = (cause, faults) => {
      this.volatile.write(true);
      crash?.(cause, faults);
    };
    this.faults = new Faults(broker, this.history, this.changed, crash && lastWords);

    const { board, breakpoints, pauses, faults } = this;
    const isStopped = (backlog: Backlog): boolean => pauses.has(backlog) || breakpoints.holdsIn(backlog);
    board.use(createDetectors({ broker, board, recent, isStopped }, this.volatile.lost));
    broker.listeners.add('all', (event) => this.onEvent(event));
    broker.gates = {
      enqueue: (client, message) => void (faults.any && faults.beforeSend(client, message)),
      commit: (transaction) => void (faults.any && faults.beforeCommit(transaction)),
      // Breakpoints come last: letting a released message through uses up its release.
      dispatch: (reader, key, message) =>
        !pauses.has(reader.backlog) &&
        (!faults.any || faults.lets(reader, key, message)) &&
        breakpoints.lets(reader.backlog, key, message),
      reply: (client, to, answer) => (faults.any ? faults.reply(client, to, answer) : answer()),
    };
    this.recallLastRun();
  }

  state(): DebugState {
    const { broker } = this.parts;
    broker.journal.flush();
    return {
      transactions: openTransactions(broker).map(describeTransaction),
      findings: this.board.review(),
      breakpoints: this.breakpoints.list(),
      held: this.breakpoints.held(),
      paused: this.pauses.list(),
      faults: this.faults.list(),
    };
  }

  /** After a change to breakpoints or pauses. */
  save(): void {
    writeSaved(this.parts.dataFolder, {
      breakpoints: this.breakpoints
        .list()
        .flatMap(({ destination, selector }) => (isTemporary(destination) ? [] : { destination, selector })),
      paused: this.pauses.list().filter((queue) => !isTemporary(queue)),
    });
  }

  /** The broker is listening. One that fails to start leaves the last run's losses for the next to report. */
  started(): void {
    this.volatile.write(false);
  }

  close(): void {
    this.volatile.close();
  }

  readonly changed = (): void => {
    for (const listener of this.listeners) listener();
  };

  private onEvent(event: BrokerEvent): void {
    this.recorder.record(event);
    this.volatile.onEvent(event);
    this.breakpoints.onEvent(event);
    if (this.faults.any) this.faults.onEvent(event);
    this.board.onEvent(event);
  }

  private recallLastRun(): void {
    const { history, breakpoints, pauses, faults } = this;
    const { dataFolder, log, inherited } = this.parts;
    const { losses, exact } = this.volatile.lost;
    if (inherited) history.note('fault', `the broker was crashed and has started again: ${inherited.cause}`);
    else history.note('connection', 'the broker started');
    for (const { owner, count } of losses) {
      const about = owner.kind === 'queue' ? { destination: owner.destination } : { clientId: owner.clientId };
      history.note('dropped', `lost in the restart: ${describeLoss(count, exact)} in ${nameOf(owner)}`, about);
    }
    for (const fault of inherited?.faults ?? []) faults.add(fault);
    try {
      const saved = readSaved(dataFolder);
      for (const breakpoint of saved.breakpoints) breakpoints.add(breakpoint);
      for (const queue of saved.paused) pauses.set(queue, true);
    } catch (error) {
      log.write('warn', `The breakpoints in ${BREAKPOINTS_FILE} could not be restored: ${messageOf(error)}`);
    }
    const stopped = [...breakpoints.list().map(({ destination }) => destination), ...pauses.list()];
    if (stopped.length > 0) {
      log.write(
        'warn',
        `A breakpoint or pause still holds messages back on ${stopped.map(formatDestination).join(', ')}.`,
      );
    }
  }
}
