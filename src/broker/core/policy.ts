import type { Destination } from '../../jms/destination';
import type { RoutingPolicy } from '../../jms/routing-policy';
import type { DispatchPolicy } from './dispatch-policy';

/** All behaviour that can differ by destination. The core gets it from `policyFor` and nowhere else. */
export interface DestinationPolicy extends DispatchPolicy, RoutingPolicy {}

export type PolicyFor = (destination: Destination) => DestinationPolicy;
