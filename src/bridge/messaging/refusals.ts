import { JmsError, type JmsErrorType } from '../../jms/errors';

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

/** Turns a broker's Java exception into a JmsError. The class name is only ever treated as text. */
export function refusalOf(exception: { className: string; message: string | null } | null): JmsError {
  const className = exception?.className ?? '';
  const type = TYPES.find(([pattern]) => pattern.test(className))?.[1] ?? 'JMSException';
  return new JmsError(type, exception?.message || className || 'The broker refused, and gave no reason.');
}

/** Adds the remedy to what a broker said when it refused a logged-in client. */
export function withRemedy(refusal: JmsError): JmsError {
  const said = refusal.message.replace(/\.?\s*$/, '.');
  if (refusal.type === 'SecurityException') {
    return new JmsError(refusal.type, `Not authorised: ${said} Ask for that right, or use another login.`);
  }
  // Classic's error for a bad selector only repeats the selector.
  if (refusal.type === 'InvalidSelectorException') {
    return new JmsError(refusal.type, `The broker does not accept the selector: ${said}`);
  }
  return refusal;
}
