import type { FlowAnswer, FlowRequest } from '../../jms/flows';

export interface FlowState extends FlowRequest {
  connectionId: string;
  /** The `id` of the hop whose details are open. */
  hopId?: number;
}

export interface FlowRequests {
  flow(params: FlowRequest): FlowAnswer;
}

export interface FlowEvents {
  /** A page that was open already is asked to follow something else or, with an empty text, for its search box. */
  showFlow: FlowState;
  /** Whether the tab is on show. A hidden one does not refresh. */
  flowVisible: boolean;
}
