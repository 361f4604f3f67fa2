export { HandSession, MODE_NAMES, type Receipt, type SessionLoss } from './hand-session';
export { type ConfirmLastDelivery } from './last-delivery';
export { type MessageList } from './message-list';
export { MAX_COPIES, type Outgoing, send, type SendOptions, type Sent } from './send';
export { Sessions } from './sessions';
export { Subscriber, type Subscription } from './subscriber';
