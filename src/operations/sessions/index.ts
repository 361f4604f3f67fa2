export { ManualSession, MODE_NAMES, type Receipt, type Returned, type SessionLoss } from './manual-session';
export { countSends, describeWork, type InterruptedSession } from './interrupted';
export { type ConfirmLastDelivery } from './last-delivery';
export { type MessageList } from './message-list';
export { MAX_COPIES, type Outgoing, send, type SendOptions, type Sent } from './send';
export { Sessions } from './sessions';
export { ownDurable, Subscriber, type Subscription } from './subscriber';
