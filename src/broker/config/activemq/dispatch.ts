import type { Destination } from '../../../jms/destination';
import type { DispatchPolicy } from '../../core';
import { CLASSIC_DISPATCH } from '../classic-dispatch';
import type { ConfigElement } from '../element';
import type { PolicyEntries } from './policy-entries';

export function readDispatch(
  _broker: ConfigElement,
  _entries: PolicyEntries,
): (destination: Destination) => DispatchPolicy {
  return () => CLASSIC_DISPATCH;
}
