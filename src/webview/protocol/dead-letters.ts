export interface DeadLetterState {
  connectionId: string;
}

export type DeadLetterRequests = object;

export type DeadLetterEvents = object;
