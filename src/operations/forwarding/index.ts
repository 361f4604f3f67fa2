export type { ForwardingStatus } from './forwarder';
export { Forwarding, type RuleState } from './forwarding';
export { describeRule, type ForwardingRule } from './rule';
