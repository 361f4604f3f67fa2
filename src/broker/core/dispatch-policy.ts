/** How a destination orders its messages and hands them to consumers. */
export interface DispatchPolicy {
  /** Messages of higher JMSPriority are dispatched first. */
  prioritized: boolean;
}
