import { JmsError, type JmsErrorType } from '../../../jms/errors';
import type { Throwable } from '../../../wire/openwire/commands';

/** Classic and Artemis name their exceptions differently, so these match parts of a class name. */
const TYPES: [RegExp, JmsErrorType][] = [
  [/Security|Login/, 'SecurityException'],
  [/InvalidClientID/, 'InvalidClientIDException'],
  [/InvalidSelector|InvalidFilter/, 'InvalidSelectorException'],
  [/InvalidDestination|NonExistentQueue/, 'InvalidDestinationException'],
  [/DestinationDoesNotExist/, 'DestinationDoesNotExistException'],
  [/ResourceAllocation/, 'ResourceAllocationException'],
  [/TransactionRolledBack/, 'TransactionRolledBackException'],
  [/IllegalState/, 'IllegalStateException'],
];

export function refusalOf(exception: Throwable | null): JmsError {
  const className = exception?.className ?? '';
  const type = TYPES.find(([pattern]) => pattern.test(className))?.[1] ?? 'JMSException';
  return new JmsError(type, exception?.message || className || 'The broker refused, and gave no reason.');
}
