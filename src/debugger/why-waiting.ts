import type { WaitingAnswer, WaitingQuestion } from '../jms/waiting';
import type { Applications } from './applications/applications';
import type { Breakpoints } from './breakpoints';
import type { Faults } from './faults';
import type { History } from './history/history';
import type { Pauses } from './pauses';
import type { DebuggedBroker } from './ports';

export interface WaitingParts {
  broker: DebuggedBroker;
  history: History;
  applications: Applications;
  breakpoints: Breakpoints;
  pauses: Pauses;
  faults: Faults;
}

export class WhyWaiting {
  constructor(readonly parts: WaitingParts) {}

  answer({ source }: WaitingQuestion): WaitingAnswer {
    return { text: source.kind };
  }
}
