import { startBroker } from '../../support/broker.ts';
import { startReferenceActiveMq } from '../../support/servers.ts';

/** Our broker. With JMS_TEST_BROKER=activemq it is real ActiveMQ, which shows that a test expects the right thing. */
export const startBrokerUnderTest = process.env.JMS_TEST_BROKER === 'activemq' ? startReferenceActiveMq : startBroker;
