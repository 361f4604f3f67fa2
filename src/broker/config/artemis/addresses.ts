// The addresses and queues that a broker.xml declares. An anycast address is a JMS queue, and a multicast one a topic.
import { type Destination, isComposite, isWildcard, queue, topic } from '../../../jms/destination';
import type { ConfigElement } from '../element';
import { type Fixed, judgeAttributes } from './broker-settings';
import type { BrokerFile } from './file';
import { readFilter } from './filters';
import { booleanIn, listOf, only, textOf } from './values';

export type RoutingType = 'ANYCAST' | 'MULTICAST';

/** What a queue's own attributes or its address's defaults can set. Undefined leaves it to the defaults. */
export interface QueueAttributes {
  lastValue?: boolean | undefined;
  lastValueKey?: string | undefined;
  exclusive?: boolean | undefined;
  maxConsumers?: number | undefined;
  ringSize?: number | undefined;
}

export interface DeclaredQueue {
  name: string;
  address: string;
  routingType: RoutingType;
  selector: string | undefined;
  attributes: QueueAttributes;
}

export interface Addresses {
  routingTypes: Map<string, Set<RoutingType>>;
  /** By name, which is unique in the broker. */
  queues: Map<string, DeclaredQueue>;
}

/** The attributes of a queue that the broker has in one position only. An address setting has each as `default-NAME`. */
export const FIXED_QUEUE_ATTRIBUTES: Fixed = {
  'non-destructive': ['false', 'An acknowledged message is removed here.'],
  'purge-on-no-consumers': ['false', 'A queue without consumers keeps its messages here.'],
  'group-rebalance': ['false', 'A group stays with its consumer here.'],
  'group-rebalance-pause-dispatch': ['false', 'A group stays with its consumer here.'],
  'group-buckets': ['-1', 'Each group is assigned by itself here.'],
  'consumers-before-dispatch': ['0', 'Dispatch starts with the first consumer here.'],
  'delay-before-dispatch': ['-1', 'Dispatch starts with the first consumer here.'],
  enabled: ['true', 'The queue gets messages here.'],
};

export function destinationAt(address: string, routingType: RoutingType): Destination {
  return routingType === 'ANYCAST' ? queue(address) : topic(address);
}

export function readAddresses({ root, core }: BrokerFile, persistent: boolean): Addresses {
  const { routingTypes, queues }: Addresses = { routingTypes: new Map(), queues: new Map() };

  function addAddress(element: ConfigElement, address: string, routingType: RoutingType): void {
    if (isUsable(element, address)) routingTypes.set(address, new Set(routingTypes.get(address)).add(routingType));
  }

  function addQueue(element: ConfigElement, address: string, routingType: RoutingType, filter = 'filter'): void {
    const name = element.required('name');
    if (queues.has(name)) return void element.noEffect('An earlier queue has this name.');
    if (!isUsable(element, address) || !isUsable(element, name)) return;
    addAddress(element, address, routingType);
    const selector = readFilter(only(element, filter))?.text;
    queues.set(name, { name, address, routingType, selector, attributes: readQueueAttributes(element) });
    only(element, 'user')?.noEffect('It only counts the queue towards a user’s limits.');
    const durable = only(element, 'durable');
    if (booleanIn(durable) === false && persistent) durable!.missing('Its persistent messages outlast a restart here.');
    judgeAttributes(element, FIXED_QUEUE_ATTRIBUTES);
  }

  for (const element of listOf(core, 'addresses', 'address')) {
    const address = element.required('name');
    for (const kind of element.children('anycast', 'multicast')) {
      const routingType = kind.name === 'anycast' ? 'ANYCAST' : 'MULTICAST';
      addAddress(element, address, routingType);
      for (const each of kind.children('queue')) addQueue(each, address, routingType);
    }
  }
  for (const element of listOf(core, 'queues', 'queue')) addQueue(element, textOf(element, 'address'), 'MULTICAST');
  for (const element of only(root, 'jms')?.children('queue', 'topic') ?? []) {
    if (element.name === 'topic') addAddress(element, element.required('name'), 'MULTICAST');
    else addQueue(element, element.required('name'), 'ANYCAST', 'selector');
    for (const entry of element.children('entry')) entry.noEffect('Artemis ignores it too.');
  }
  return { routingTypes, queues };
}

/** The broker's other protocols would read such a name as several destinations. */
export function isUsable(element: ConfigElement, name: string): boolean {
  if (!isComposite(queue(name)) && !isWildcard(queue(name)) && !/(^|\.)#(\.|$)|::/.test(name)) return true;
  element.missing('A name with a wildcard, a comma or :: cannot be used here.');
  return false;
}

function readQueueAttributes(element: ConfigElement): QueueAttributes {
  return {
    lastValue: booleanIn(element, 'last-value'),
    lastValueKey: element.string('last-value-key'),
    exclusive: booleanIn(element, 'exclusive'),
    maxConsumers: element.integer('max-consumers'),
    ringSize: element.integer('ring-size'),
  };
}
