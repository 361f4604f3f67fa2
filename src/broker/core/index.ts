// Code outside this folder imports the core only through this file. ESLint enforces that.

export type * from './access';
export { type Broker, openBroker } from './broker';
export type { Connection, Producer, Session } from './connection';
export type { Consumer } from './consumer';
export type { LastSeen } from './consumer-lifecycle';
export type { Done } from './journal';
export type { ConsumerSettings, MessageListener, Transport } from './model';
export type * from './policy';
export type { Deadline, Definition, Head, KeyRange, MessageRows, RecentKeys, Spill, Store, StoredState } from './store';
export type { Transaction } from './transactions';
export { branchId, xaError } from './xa';
