/** The JMS exception a Java client should see. Servers translate it for their protocol. */
export type JmsErrorType =
  | 'JMSException'
  | 'IllegalStateException'
  | 'InvalidClientIDException'
  | 'InvalidDestinationException'
  | 'InvalidSelectorException'
  | 'MessageFormatException'
  | 'ResourceAllocationException'
  | 'TransactionRolledBackException'
  | 'DestinationDoesNotExistException'
  | 'SecurityException'
  | 'XAException';

/** An error whose message can be shown to a user. */
export class JmsError extends Error {
  readonly type: JmsErrorType;

  constructor(type: JmsErrorType, message: string, options?: ErrorOptions) {
    super(message, options);
    this.type = type;
  }
}

/** ActiveMQ's exception of this name carries only the destination, and the Java client builds the sentence. */
export class DestinationDoesNotExist extends JmsError {
  /** As in `temp-queue://name`. */
  readonly destination: string;

  constructor(destination: string) {
    super('DestinationDoesNotExistException', `The destination ${destination} does not exist.`);
    this.destination = destination;
  }
}

/** A transaction has sent a message whose duplicate id the broker has seen before. */
export class DuplicateId extends JmsError {
  constructor(message: string) {
    super('JMSException', message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function describeDurable({ clientId, name }: { clientId: string; name: string }): string {
  if (clientId === '') return `subscription name "${name}"`;
  return `client id "${clientId}" and subscription name "${name}"`;
}

export function noSuchDurable(id: { clientId: string; name: string }): JmsError {
  return new JmsError('InvalidDestinationException', `No durable subscription exists for ${describeDurable(id)}.`);
}
