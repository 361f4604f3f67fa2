import type { SubscriptionDefinition } from '../../jms/broker-state';
import type { Destination } from '../../jms/destination';
import type { PolicyFor } from '../core';
import { StartError } from '../start-error';
import type { Connectors } from './activemq/connectors';
import { ARTEMIS_QUEUES, artemisPolicies, policiesByClient } from './artemis-policies';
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

export type Like = 'classic' | 'artemis';

/** How a broker behaves. The defaults and each kind of file produce this same value. */
export interface Configuration {
  brokerName: string;
  /** The broker whose behaviour holds for every client. A file that does not say is Classic's. */
  like?: Like | undefined;
  policyFor: PolicyFor;
  /** These exist from the start. */
  destinations: Destination[];
  subscriptions?: SubscriptionDefinition[];
  support: Support;
  /** The broker sets each message's JMSXUserID to its sender's user name. */
  populatesUserId: boolean;
  /** Undefined if everybody may do everything. */
  access: Access | undefined;
  /** Undefined without a file, as is the report. */
  connectors: Connectors | undefined;
  report: ConfigReport | undefined;
}

/** Without `like`, each client gets the behaviour of the broker that it was made for. */
export function defaultConfiguration(settings: PolicySettings, like?: Like): Configuration {
  const policies = like ? { classic: classicPolicies, artemis: artemisPolicies }[like] : policiesByClient;
  return {
    brokerName: 'localhost',
    like,
    policyFor: policies(settings),
    destinations: like === 'artemis' ? ARTEMIS_QUEUES : [],
    support: { scheduler: true, advisories: true, statistics: true, persistent: true },
    populatesUserId: false,
    access: undefined,
    connectors: undefined,
    report: undefined,
  };
}

const BROKER_NAMES: Record<Like, string> = { classic: 'ActiveMQ Classic', artemis: 'Artemis' };

/** A configuration file decides which broker this one is like, so the user cannot ask for the other. */
export function checkLike(asked: Like | undefined, { like = 'classic', report }: Configuration): void {
  if (asked === undefined || asked === like) return;
  const problem = `${report?.file} configures ${BROKER_NAMES[like]}, so the broker cannot be like ${BROKER_NAMES[asked]}.`;
  throw new StartError('other', `${problem} Remove --like or the setting jms.broker.like, or the configuration file.`);
}
