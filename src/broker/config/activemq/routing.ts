import type { Destination } from '../../../jms/destination';
import type { DestinationPolicy, DispatchPolicy } from '../../core';
import { classicPolicies, type PolicySettings } from '../classic-policies';
import type { Support } from '../configuration';
import type { ConfigElement } from '../element';
import type { PolicyEntries } from './policy-entries';

export function readRouting(
  _broker: ConfigElement,
  _entries: PolicyEntries,
  _support: Support,
  settings: PolicySettings,
): (destination: Destination) => Omit<DestinationPolicy, keyof DispatchPolicy> {
  return classicPolicies(settings);
}
