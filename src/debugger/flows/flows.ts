import type { FlowAnswer, FlowRequest } from '../../jms/flows';
import type { Applications } from '../applications/applications';
import type { History } from '../history/history';
import type { DebuggedBroker, RecentMessages } from '../ports';

export interface FlowParts {
  broker: DebuggedBroker;
  history: History;
  recent: RecentMessages;
  applications: Applications;
}

export class Flows {
  constructor(readonly parts: FlowParts) {}

  find(request: FlowRequest): FlowAnswer {
    return request;
  }
}
