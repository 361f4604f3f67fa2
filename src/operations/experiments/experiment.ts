import type { TimelineEvent } from '../../jms/debugging';
import type { Lab } from './lab';

export interface Experiment {
  title: string;
  /** The question about JMS that the experiment answers. */
  question: string;
  steps: Step[];
  answer: string;
  /** Tests whether an event of the broker's history supports the answer. The first such event is shown. */
  evidence(event: TimelineEvent): boolean;
}

export interface Step {
  action: string;
  expected: string;
  /** Performs the step, and describes the result in the same form as `expected`. */
  perform(lab: Lab): Promise<string>;
}
