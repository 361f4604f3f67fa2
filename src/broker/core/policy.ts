import type { Destination } from '../../jms/destination';
import type { DispatchPolicy } from '../../jms/dispatch-policy';
import type { RoutingPolicy } from '../../jms/routing-policy';

/** All behaviour that can differ by destination. The core gets it from `policyFor` and nowhere else. */
export interface DestinationPolicy extends DispatchPolicy, RoutingPolicy {}

/** What the broker that a client was made for does differently. A server passes the same object for all its clients. */
export type ClientDefaults = Partial<DestinationPolicy>;

/** `defaults` are those of the client concerned. A configuration that holds for all clients ignores them. */
export type PolicyFor = (destination: Destination, defaults?: ClientDefaults) => DestinationPolicy;
