import type { Debugger } from '../../debugger/debugger';
import type { Overview } from '../../jms/overview';
import type { Broker } from '../core';
import type { Log } from '../log';
import type { Recent } from '../services/recent';
import type { systemClock } from '../system-clock';
import type { BrokerIdentity, ControlRequests } from './protocol';

/** What the control socket's requests work with. */
export interface ControlParts {
  broker: Broker;
  clock: ReturnType<typeof systemClock>;
  recent: Recent;
  log: Log;
  debug: Debugger;
  identity: BrokerIdentity;
  overview(): Overview;
  stop(): void;
}

export type Handlers<Method extends keyof ControlRequests> = {
  [M in Method]: (
    params: Parameters<ControlRequests[M]>[0],
  ) => NonNullable<ReturnType<ControlRequests[M]>> | Promise<ReturnType<ControlRequests[M]>> | undefined | void;
};
