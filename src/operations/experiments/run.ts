import type { MessageHistory, TimelineEvent, TimelinePage } from '../../jms/debugging';
import { messageOf } from '../../jms/errors';
import { Mutex } from '../../system/mutex';
import type { Experiment } from './experiment';
import { Lab } from './lab';
import { ScratchBroker } from './scratch-broker';

/** The results of a run so far. They stay readable after its broker has stopped. */
export interface Observations {
  /** The result of each step that was performed. */
  observed: string[];
  /** Set if the run ended early: the reason. */
  problem?: string;
  /** One page for each run of the broker. */
  timeline: TimelinePage[];
  histories: Record<string, MessageHistory>;
  /** The event that supports the answer. It is set by the last step. */
  evidence?: { run: string; event: TimelineEvent };
}

/** One run of an experiment. Its broker starts with the first step, and stops after the last one or a failure. */
export class ExperimentRun {
  readonly observations: Observations = { observed: [], timeline: [], histories: {} };
  private scratch: { broker: ScratchBroker; lab: Lab } | undefined;
  private readonly mutex = new Mutex();
  private closed = false;

  constructor(
    readonly experiment: Experiment,
    private readonly cliPath: string,
  ) {}

  get isOver(): boolean {
    const { observed, problem } = this.observations;
    return this.closed || problem !== undefined || observed.length === this.experiment.steps.length;
  }

  /** Performs the next step. A failure becomes the observations' `problem`. */
  step(): Promise<void> {
    return this.mutex.run(async () => {
      if (this.isOver) return;
      await this.perform().catch((error) => (this.observations.problem = messageOf(error)));
      if (this.isOver) await this.discard();
    });
  }

  /** Ends the run, after any step that is under way has finished. */
  close(): Promise<void> {
    this.closed = true;
    return this.mutex.run(() => this.discard());
  }

  private async perform(): Promise<void> {
    const { observations, experiment } = this;
    if (!this.scratch) {
      const broker = await ScratchBroker.start(this.cliPath);
      this.scratch = { broker, lab: new Lab(broker) };
    }
    const { lab } = this.scratch;
    const observed = await experiment.steps[observations.observed.length]!.perform(lab);

    await lab.readTimeline();
    const ids = new Set(lab.timeline.at(-1)!.events.flatMap(({ messageId }) => messageId ?? []));
    for (const id of ids) observations.histories[id] = await lab.debugging.history(id);
    observations.timeline = [...lab.timeline];
    if (observations.observed.push(observed) < experiment.steps.length) return;
    observations.evidence = lab.timeline
      .flatMap(({ run, events }) => events.map((event) => ({ run, event })))
      .find(({ event }) => experiment.evidence(event));
  }

  private async discard(): Promise<void> {
    const { scratch } = this;
    this.scratch = undefined;
    await scratch?.broker.discard();
  }
}
