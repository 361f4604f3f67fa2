import { hasDeadLetterName } from '../../jms/dead-letter';
import { applicationsOf } from '../../jms/applications-of';
import { type Destination, isAdvisory, isComposite, isTemporary } from '../../jms/destination';
import type { Overview } from '../../jms/overview';
import type { ApplicationTraffic, Traffic } from '../../jms/traffic';
import { delivers } from '../../project/links/matching';
import type { PlaceKind } from '../../project/links/place';
import { type Draft, Graph, WILDCARD } from './graph';
import { matchModules, type Module, modulesOf, type RootedPlace } from './modules';
import { trafficNow } from './observed';
import { withStatuses } from './statuses';
import type { ApplicationNode, DestinationNode, SystemMap } from './system-map';

export interface MapSources {
  places: RootedPlace[];
  includeTests: boolean;
  /** Undefined while the broker is away. */
  overview?: Overview | undefined;
  /** Only the embedded broker tells it. */
  traffic?: Traffic | undefined;
  /** By an application's `program`: the source files of that main class, or that path. */
  programFiles?: Map<string, string[]>;
}

const isShown = (destination: Destination): boolean =>
  !isTemporary(destination) && !isAdvisory(destination) && !isComposite(destination);

/** Joins what the code declares with what the broker has seen. */
export function buildMap({ places, includeTests, overview, traffic, programFiles }: MapSources): SystemMap {
  const graph = new Graph();
  const modules = modulesOf(places);
  const observed = traffic ?? (overview && trafficNow(overview));
  const connected = overview && applicationsOf(overview)?.map(({ name }) => name);

  addListed(graph, overview);
  for (const { kind, from, to, count } of observed?.transfers ?? []) {
    Object.assign(graph.link(kind, graph.seen(from), graph.seen(to)), { seen: true, count });
    if (kind === 'dead-letters') graph.seen(to).takesDeadLetters = true;
  }

  /** The nodes that run each module's code. */
  const runners = new Map<Module, Set<Draft<ApplicationNode>>>();
  const strangers = new Set<string>();
  for (const runs of Map.groupBy(observed?.applications ?? [], ({ recognisedBy }) => recognisedBy).values()) {
    if (!runs.some(({ uses }) => uses.some(({ destination }) => isShown(destination)))) continue;
    const { main, parts } = matchModules(joined(runs), programFiles?.get(runs.at(-1)!.program ?? '') ?? [], modules);
    const names = [...new Set(runs.map(({ name }) => name))].sort();
    const node = main ? graph.module(main.module) : graph.application(`running ${runs[0]!.recognisedBy}`, names[0]!);
    const evidence = main?.evidence ?? (parts.length > 0 ? 'its listeners' : runs[0]!.recognisedBy);
    node.seen = true;
    node.knownAs.push(`${names.join(', ')}, recognised by ${evidence}`);
    node.connected ||= connected && names.some((name) => connected.includes(name));
    for (const module of main ? [main.module, ...parts] : parts)
      runners.set(module, (runners.get(module) ?? new Set()).add(node));
    if (!main && parts.length === 0) strangers.add(node.id);
    for (const { role, destination, count } of runs.flatMap(({ uses }) => uses)) {
      if (!isShown(destination)) continue;
      const link = graph.use(node, role === 'producer' ? 'sends' : 'listens', graph.seen(destination));
      link.seen = true;
      if (count !== undefined) link.count = (link.count ?? 0) + count;
    }
  }

  // Places of a known kind come first, since they tell the kind of the others.
  const declared = modules.flatMap((module) => module.places.map((place) => ({ module, place })));
  declared.sort((a, b) => Number(a.place.kind === 'unknown') - Number(b.place.kind === 'unknown'));
  for (const { module, place } of declared) {
    if (!place.inTest) for (const node of runners.get(module) ?? [graph.module(module)]) addPlace(graph, node, place);
    else if (includeTests) addPlace(graph, graph.tests(module), place);
  }
  addRoutes(graph, overview, traffic !== undefined);

  return withStatuses(graph, {
    hasCode: places.some(({ inTest }) => !inTest),
    seesAll: traffic?.complete ?? false,
    strangers,
  });
}

/** The evidence of all runs of an application. */
function joined(runs: ApplicationTraffic[]): ApplicationTraffic {
  return { ...runs.at(-1)!, listenerClasses: [...new Set(runs.flatMap(({ listenerClasses }) => listenerClasses))] };
}

function addListed(graph: Graph, overview: Overview | undefined): void {
  for (const { destination, pending, consumers, enqueued, dequeued, takesDeadLetters } of overview?.destinations ??
    []) {
    if (!isShown(destination)) continue;
    const node = graph.seen(destination);
    if (!node.wildcard) node.counts = { pending, consumers, enqueued, dequeued };
    if (takesDeadLetters ?? hasDeadLetterName(destination)) node.takesDeadLetters = true;
  }
}

function addPlace(graph: Graph, application: Draft<ApplicationNode>, place: RootedPlace): void {
  const { destination, kind, role, root, file, line, expression } = place;
  if (destination !== null && isAdvisory({ kind: 'topic', name: destination })) return;
  application.declared = true;
  if (destination === null) return void application.unresolved.push({ root, file, line, expression });

  // Artemis's address::queue is a subscription if the address is a topic, and otherwise a queue at that address.
  const [address = '', queueName = address] = destination.split('::');
  const isQueueAtAddress = kind !== 'topic' && queueName !== address;
  const node = isQueueAtAddress ? graph.destination('queue', queueName) : graph.named(kind, address);
  if (isQueueAtAddress && role === 'listens') {
    const source = graph.named('unknown', address);
    source.declared = graph.link('forwards', source, node).declared = true;
  }
  const link = graph.use(application, role, node);
  node.declared = link.declared = true;
  link.places.push({ root, file, line, expression });
}

/** Connects composite destinations, virtual topics and wildcards. `tellsRoutes`: the overview has the broker's rules. */
function addRoutes(graph: Graph, overview: Overview | undefined, tellsRoutes: boolean): void {
  const single = (): Draft<DestinationNode>[] => [...graph.destinations.values()].filter(({ wildcard }) => !wildcard);
  const end = ({ kind, name }: Pick<DestinationNode, 'kind' | 'name'>) => ({ kind, destination: name });
  const forward = (from: Draft<DestinationNode>, to: Draft<DestinationNode>): void => {
    graph.link('forwards', from, to).declared = true;
  };

  const topics = single().filter(({ kind }) => kind !== 'queue');
  for (const { destination, forwardsTo = [], fedBy = [] } of overview?.destinations ?? []) {
    if (!isShown(destination)) continue;
    const node = graph.seen(destination);
    for (const to of forwardsTo.filter(isShown)) forward(node, graph.destination(to.kind as PlaceKind, to.name));
    for (const { name } of fedBy) {
      const covered = (topic: Draft<DestinationNode>): boolean => delivers(end(topic), end({ kind: 'topic', name }));
      for (const topic of WILDCARD.test(name) ? topics.filter(covered) : [graph.named('topic', name)])
        forward(topic, node);
    }
  }

  const all = single();
  for (const node of graph.destinations.values()) {
    const reaches = (other: Draft<DestinationNode>): boolean =>
      other.name !== node.name && delivers(end(other), end(node));
    if (node.wildcard) for (const other of all.filter(reaches)) graph.link('matches', other, node);
    // Where the broker does not tell its virtual topics, the names do by ActiveMQ's default rule.
    else if (node.name.startsWith('Consumer.') && !(tellsRoutes && node.counts))
      for (const topic of topics.filter(reaches)) forward(topic, node);
  }
}
