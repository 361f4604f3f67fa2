import type { MessageSource } from '../../jms/browsing';
import { type Destination, isWildcard } from '../../jms/destination';
import { formatSubscription } from '../../jms/wording';
import type { RowId } from './listing';

export function destinationOf(source: MessageSource): Destination | undefined {
  return 'destination' in source ? source.destination : undefined;
}

export function titleOf(source: MessageSource): string {
  switch (source.kind) {
    case 'durable':
      return formatSubscription(source);
    case 'subscriber':
      return `Waiting for ${source.consumerId}`;
    case 'scheduled':
      return 'Scheduled Messages';
    case 'transaction':
      return `Uncommitted in ${source.id}`;
    default:
      return source.destination.name;
  }
}

export const rowIdOf = ({ key, id, destination }: RowId): RowId => ({ key, id, destination });

/** Where a watched message loads from. Those seen through a wildcard are kept by their own destinations. */
export function recentSourceOf(watched: Destination, row: RowId): MessageSource {
  return { kind: 'recent', destination: isWildcard(watched) ? row.destination : watched };
}
