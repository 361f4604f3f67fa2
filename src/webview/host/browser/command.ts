import type { Connection } from '../../../bridge/connection';
import { type Destination, isWildcard } from '../../../jms/destination';

/** The command that shows the most of a destination's messages: those that wait, the recent ones, or only new ones. */
export function commandToShow(
  { browsing }: Connection,
  destination: Destination,
): 'jms.browse' | 'jms.browseRecent' | 'jms.watch' {
  if (isWildcard(destination)) return 'jms.watch';
  if (destination.kind === 'queue') return 'jms.browse';
  return browsing.whyNot('recent') ? 'jms.watch' : 'jms.browseRecent';
}
