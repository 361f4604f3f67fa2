export type { ForwardingStatus } from './forwarder';
export { Forwarding, isActive, type RuleState } from './forwarding';
export { describeRule, type ForwardingRule, writesTo } from './rule';
