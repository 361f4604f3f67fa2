import type { Draft, Graph } from './graph';
import type { ApplicationNode, DestinationNode, MapLink, Status, SystemMap } from './system-map';

interface Knowledge {
  hasCode: boolean;
  /** Whether the broker tells of all traffic since it started. */
  seesAll: boolean;
  /** The ids of the running applications that no evidence ties to any code. */
  strangers: Set<string>;
}

/** Finishes a map by comparing what is declared with what was seen. */
export function withStatuses(graph: Graph, { hasCode, seesAll, strangers }: Knowledge): SystemMap {
  const statusOf = (seen: boolean | undefined, explained: boolean | undefined, sure: boolean): Status => {
    if (seen) return explained || !hasCode ? 'seen' : 'not-in-code';
    return sure ? 'never-seen' : 'unknown';
  };
  const all = [...graph.links.values()];
  const applicationIn = ({ kind, from, to }: Draft<MapLink>): string => (kind === 'sends' ? from : to);
  const useOf = ({ kind, from, to }: Draft<MapLink>): string => `${kind} ${kind === 'sends' ? to : from}`;

  // A stranger that does what a module declares may be that module, so neither side is called a mismatch.
  const byStrangers = new Set(all.filter((link) => strangers.has(applicationIn(link))).map(useOf));
  const unmatched = all.filter((link) => link.places.length > 0 && !graph.applications.get(applicationIn(link))!.seen);
  const byUnmatched = new Set(unmatched.map(useOf));
  const inDoubt = (link: Draft<MapLink>): boolean => byStrangers.has(useOf(link)) && byUnmatched.has(useOf(link));
  const doubtful = new Set(all.filter(inDoubt).map(applicationIn));
  // The broker's own routing explains a destination as well as code does.
  const routed = all.filter(({ kind }) => kind !== 'sends' && kind !== 'listens');
  const explained = new Set([
    ...routed.filter(({ kind }) => kind !== 'matches').map(({ to }) => to),
    ...routed.filter(({ to }) => graph.destinations.get(to)!.declared).map(({ from }) => from),
  ]);

  const links = all.map((draft): MapLink => {
    const { declared, seen, ...link } = draft;
    if (link.kind === 'matches') {
      const bothSeen = graph.destinations.get(link.from)!.seen && graph.destinations.get(link.to)!.seen;
      return { ...link, status: bothSeen ? 'seen' : 'unknown' };
    }
    const application = graph.applications.get(applicationIn(draft));
    if (!application) return { ...link, status: statusOf(seen, true, seesAll) };
    const unsure = inDoubt(draft) && (strangers.has(application.id) || !application.seen);
    // Tests run in a process that cannot be tied to their code.
    return { ...link, status: statusOf(seen, declared || unsure, seesAll && !unsure && !application.inTest) };
  });
  const applications = Array.from(graph.applications.values(), ({ declared, seen, ...node }): ApplicationNode => {
    const unsure = doubtful.has(node.id);
    return { ...node, status: statusOf(seen, declared || unsure, seesAll && !unsure && !node.inTest) };
  });
  const destinations = Array.from(graph.destinations.values(), ({ declared, seen, ...node }): DestinationNode => {
    return { ...node, status: statusOf(seen, declared || node.takesDeadLetters || explained.has(node.id), seesAll) };
  });
  const { compare } = new Intl.Collator('en', { numeric: true });
  const byId = (a: { id: string }, b: { id: string }): number => compare(a.id, b.id) || (a.id < b.id ? -1 : 1);
  return { nodes: [...applications, ...destinations].sort(byId), links: links.sort(byId) };
}
