import { type Destination, formatDestination } from '../../../jms/destination';
import type { ConfigElement } from '../element';
import { DestinationMap } from './destination-map';
import { readEntryDestination } from './destinations';

/** The `<policyEntry>` elements of a file. */
export interface PolicyEntries {
  /**
   * Calls `read` once for each entry, now, and returns a function that gives the value of the one entry that governs
   * a destination. ActiveMQ never merges entries. `destination` is undefined for the default entry.
   */
  map<T>(
    read: (entry: ConfigElement, destination: Destination | undefined) => T,
  ): (destination: Destination) => T | undefined;
}

export function readPolicyEntries(broker: ConfigElement): PolicyEntries {
  const policyMap = broker.child('destinationPolicy')?.child('policyMap');
  const defaultEntry = policyMap?.child('defaultEntry')?.child('policyEntry');
  const taken = new Set<string>();
  const entries = (policyMap?.list(['policyEntries'], 'policyEntry') ?? []).map((entry) => {
    const destination = readEntryDestination(entry);
    if (!destination) throw entry.error('<policyEntry> needs queue, topic, tempQueue or tempTopic.');
    if (taken.has(formatDestination(destination))) {
      entry.missing(
        'An earlier entry has the same destination. ActiveMQ picks one of them by chance; here the first holds.',
      );
    }
    taken.add(formatDestination(destination));
    return { destination, value: entry };
  });
  defaultEntry?.noEffect('The default entry is for every destination.', 'queue', 'topic', 'tempQueue', 'tempTopic');
  const map = new DestinationMap(entries);
  return {
    map(read) {
      const values = new Map(entries.map(({ destination, value }) => [value, read(value, destination)]));
      if (defaultEntry) values.set(defaultEntry, read(defaultEntry, undefined));
      return (destination) => {
        const entry = map.choose(destination) ?? defaultEntry;
        return entry && values.get(entry);
      };
    },
  };
}
