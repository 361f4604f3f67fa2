export interface FlowState {
  connectionId: string;
}

export type FlowRequests = object;

export type FlowEvents = object;
