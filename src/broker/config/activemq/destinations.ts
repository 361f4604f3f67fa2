import { type Destination, isComposite, isWildcard, membersOf } from '../../../jms/destination';
import type { PolicyFor } from '../../core';
import type { ConfigElement } from '../element';

/** The `<queue>` and `<topic>` children of an element, in order, with composite names taken apart. */
export function readDestinations(parent: ConfigElement | undefined): Destination[] {
  return (parent?.children('queue', 'topic') ?? []).flatMap((element) => membersOf(readDestination(element)));
}

/** The destinations that exist from the start. */
export function readDeclaredDestinations(broker: ConfigElement, policyFor: PolicyFor): Destination[] {
  return broker.list(['destinations'], 'queue', 'topic').flatMap((element) => {
    const destination = readDestination(element);
    // A virtual topic's consumer queue can have a wildcard in its name.
    if (!isComposite(destination) && (!isWildcard(destination) || policyFor(destination).fedBy)) return destination;
    element.noEffect('A list or a wildcard declares none of the destinations that it stands for, as in ActiveMQ.');
    return [];
  });
}

/** A `<queue>` or a `<topic>`. */
export function readDestination(element: ConfigElement): Destination {
  // `name` is the id of the Spring bean. It names the destination only if there is no `physicalName`.
  const id = element.string('name');
  const name = element.has('physicalName') || !id ? element.required('physicalName') : id;
  // What follows a question mark are options for a client.
  const plain = name.replace(/\?.*/s, '').trim();
  if (!plain) throw element.error(`<${element.name}> needs a name.`, 'physicalName');
  return { kind: element.name === 'queue' ? 'queue' : 'topic', name: plain };
}

/** What an entry of one of ActiveMQ's destination maps is for: a name, a wildcard or a composite. */
export function readEntryDestination(entry: ConfigElement): Destination | undefined {
  let destination: Destination | undefined;
  // Each attribute sets the same field, so the last one counts. Spring gets them in alphabetical order.
  if (entry.string('queue') !== undefined) destination = { kind: 'queue', name: entry.required('queue').trim() };
  // ActiveMQ does not look at the value of these two.
  if (entry.boolean('tempQueue') !== undefined) destination = { kind: 'temp-queue', name: '>' };
  if (entry.boolean('tempTopic') !== undefined) destination = { kind: 'temp-topic', name: '>' };
  if (entry.string('topic') !== undefined) destination = { kind: 'topic', name: entry.required('topic').trim() };
  const nested = entry.list(['destination'], 'queue', 'topic').at(-1);
  return nested ? readDestination(nested) : destination;
}
