export interface FlowRequest {
  /** A message id, correlation id, trace id, property value or body text. */
  text: string;
}

export interface FlowAnswer {
  text: string;
}
