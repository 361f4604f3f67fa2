import type { Destination } from '../../jms/destination';
import type { PolicyFor } from '../core';
import type { Connectors } from './activemq/connectors';
import { classicPolicies, type PolicySettings } from './classic-policies';
import type { Access } from './login';
import type { ConfigReport } from './report';

/** What a broker can have switched on or off as a whole. */
export interface Support {
  scheduler: boolean;
  advisories: boolean;
  statistics: boolean;
  /** False if new messages are not to outlast a restart. */
  persistent: boolean;
}

/** How a broker behaves. The defaults and each kind of file produce this same value. */
export interface Configuration {
  brokerName: string;
  policyFor: PolicyFor;
  /** These exist from the start. */
  destinations: Destination[];
  support: Support;
  /** The broker sets each message's JMSXUserID to its sender's user name. */
  populatesUserId: boolean;
  /** Undefined if everybody may do everything. */
  access: Access | undefined;
  /** Undefined without a file, as is the report. */
  connectors: Connectors | undefined;
  report: ConfigReport | undefined;
}

export function defaultConfiguration(settings: PolicySettings): Configuration {
  return {
    brokerName: 'localhost',
    policyFor: classicPolicies(settings),
    destinations: [],
    support: { scheduler: true, advisories: true, statistics: true, persistent: true },
    populatesUserId: false,
    access: undefined,
    connectors: undefined,
    report: undefined,
  };
}
