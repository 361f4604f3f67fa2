import type { TimelineEvent } from '../../jms/debugging';
import type { Lab } from './lab';

export interface Experiment {
  title: string;
  /** What puzzles people about it. */
  question: string;
  steps: Step[];
  answer: string;
  /** Picks the event of the broker's own history that bears the answer out. The first that fits is shown. */
  evidence(event: TimelineEvent): boolean;
}

export interface Step {
  action: string;
  expected: string;
  /** Does it, and says what it saw in the words of `expected`. */
  perform(lab: Lab): Promise<string>;
}
