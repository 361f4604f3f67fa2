import type { Destination } from '../../../jms/destination';
import type { Forward, Forwarding } from '../../../jms/routing-policy';
import type { Selector } from '../../../jms/selector';
import type { ConfigElement } from '../element';
import { sourceOf } from '../source';
import { type Addresses, destinationAt, isUsable, type RoutingType } from './addresses';
import { readFilter } from './filters';
import { hasWildcard, patternOf, type WildcardSyntax } from './matching';
import { booleanIn, listOf, only, textOf, wordIn } from './values';

interface Divert {
  name: string;
  covers: (address: string) => boolean;
  targets: string[];
  exclusive: boolean;
  selector: Selector | undefined;
  /** `STRIP` sends to the target's queues of both kinds, and `PASS` to those of the kind that the message was sent as. */
  routingType: RoutingType | 'STRIP' | 'PASS';
  source: string;
}

/** Returns the forwarding that the diverts give a destination. */
export function readDiverts(
  core: ConfigElement,
  syntax: WildcardSyntax,
  addresses: Addresses,
): (destination: Destination) => Forwarding | undefined {
  const diverts: Divert[] = [];
  const routingNames = new Set<string>();
  for (const element of listOf(core, 'diverts', 'divert')) {
    const name = element.required('name');
    if (addresses.queues.has(name) || diverts.some((other) => other.name === name)) {
      element.noEffect('A queue or an earlier divert has this name, so Artemis leaves it out too.');
      continue;
    }
    diverts.push(readDivert(element, name, syntax));
    const routingName = only(element, 'routing-name');
    const key = `${textOf(element, 'address')}::${routingName?.text()}`;
    if (routingNames.has(key))
      routingName?.missing('Diverts with one routing name do not take turns here: each gets the message.');
    routingNames.add(key);
  }
  return (destination) => {
    const matching = diverts.filter(({ covers }) => covers(destination.name));
    if (matching.length === 0) return undefined;
    return {
      forwards: matching.flatMap((divert) => forwardsOf(divert, destination, addresses)),
      keeps: matching.some(({ exclusive }) => exclusive) ? 'unmatched' : 'always',
      source: matching[0]!.source,
    };
  };
}

function readDivert(element: ConfigElement, name: string, syntax: WildcardSyntax): Divert {
  const address = textOf(element, 'address');
  const pattern = hasWildcard(address, syntax) ? patternOf(address, syntax) : undefined;
  const targets = textOf(element, 'forwarding-address')
    .split(',')
    .map((target) => target.trim());
  for (const transformer of element.children('transformer', 'transformer-class-name')) {
    transformer.missing('Java code does not run here, so the message is diverted unchanged.');
  }
  return {
    name,
    covers: (other) => pattern?.test(other) ?? other === address,
    targets: targets.filter((target) => target && isUsable(only(element, 'forwarding-address')!, target)),
    exclusive: booleanIn(only(element, 'exclusive')) ?? false,
    selector: readFilter(only(element, 'filter')),
    routingType: wordIn(only(element, 'routing-type'), 'STRIP', 'PASS', 'ANYCAST', 'MULTICAST') ?? 'STRIP',
    source: sourceOf(element),
  };
}

function forwardsOf(divert: Divert, from: Destination, { routingTypes }: Addresses): Forward[] {
  const { name, exclusive, selector, routingType, source } = divert;
  const forward = (to: Destination): Forward => ({ to, selector, source, divert: { name, exclusive } });
  return divert.targets.flatMap((target) => {
    if (routingType === 'PASS') return forward({ kind: from.kind, name: target });
    if (routingType !== 'STRIP') return forward(destinationAt(target, routingType));
    const declared = routingTypes.get(target);
    if (declared) return [...declared].map((type) => forward(destinationAt(target, type)));
    // Without a routing type Artemis does not know what to create, so the message reaches only what exists.
    return (['ANYCAST', 'MULTICAST'] as const).map((type) => ({
      ...forward(destinationAt(target, type)),
      onlyIfExists: true,
    }));
  });
}
