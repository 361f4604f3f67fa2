import { DuplicateId, JmsError, type JmsErrorType } from '../../../jms/errors';

/** Artemis's error codes. The client chooses its JMS exception from the code alone. */
export const ErrorCode = {
  unsupported: 1,
  noSuchQueue: 100,
  queueExists: 101,
  badFilter: 103,
  illegalState: 104,
  security: 105,
  rolledBack: 111,
  duplicateId: 113,
  duplicateClientId: 114,
  sharedQueueDiffers: 118,
  full: 210,
  generic: 999,
} as const;

const CODES: Partial<Record<JmsErrorType, number>> = {
  InvalidDestinationException: ErrorCode.noSuchQueue,
  DestinationDoesNotExistException: ErrorCode.noSuchQueue,
  InvalidSelectorException: ErrorCode.badFilter,
  IllegalStateException: ErrorCode.illegalState,
  SecurityException: ErrorCode.security,
  TransactionRolledBackException: ErrorCode.rolledBack,
  InvalidClientIDException: ErrorCode.duplicateClientId,
  ResourceAllocationException: ErrorCode.full,
};

/** An error whose code no JMS exception type tells. */
export class CoreError extends JmsError {
  readonly code: number;

  constructor(code: number, message: string) {
    super('JMSException', message);
    this.code = code;
  }
}

export function unsupported(what: string): CoreError {
  return new CoreError(ErrorCode.unsupported, `JMS Workbench does not support ${what}.`);
}

export function codeOf(error: Error): number {
  if (error instanceof CoreError) return error.code;
  if (error.cause instanceof DuplicateId) return ErrorCode.duplicateId;
  return (error instanceof JmsError && CODES[error.type]) || ErrorCode.generic;
}
