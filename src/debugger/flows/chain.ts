import { formatDestination } from '../../jms/destination';
import { counted } from '../../jms/wording';
import type { HopRecord } from './hop-log';
import type { Links } from './links';

const MOST_HOPS = 200;
/** If one hop led to more sends than this to one destination, it was split into separate pieces of work. */
const MOST_ALIKE = 10;

export interface Chain {
  /** Depth first. */
  hops: HopRecord[];
  /** Whole sentences on what was left out. */
  notes: string[];
}

/** The tree of hops around those that a search found, all of which descend from one hop. */
export function chainAround(links: Links, found: HopRecord[]): Chain {
  const notes: string[] = [];
  const path = pathTo(links, found[0]!);
  if (path.length > MOST_HOPS / 2) {
    notes.push(`The first ${counted(path.splice(0, path.length - MOST_HOPS / 2).length, 'hop')} are left out.`);
  }
  const top = path[0]!;
  const towardsFound = new Set(path);
  for (const hop of found.slice(0, MOST_HOPS)) {
    for (let at: HopRecord | undefined = hop; at && !towardsFound.has(at); at = links.to(at)?.from)
      towardsFound.add(at);
  }

  // Breadth first, so that the limit cuts off the far ends. The path to what was found is always kept.
  const children = new Map<HopRecord, HopRecord[]>([[top, []]]);
  const onPath = new Set(path);
  const asked = new Set(found);
  let room = MOST_HOPS - path.length;
  let cut = false;
  for (const [hop, shown] of children) {
    let next = links.from(hop);
    if (towardsFound.has(hop) && !asked.has(hop)) next = withoutOtherPieces(next, towardsFound, notes);
    for (const child of next) {
      if (!onPath.has(child) && room-- <= 0) cut = true;
      else {
        shown.push(child);
        children.set(child, []);
      }
    }
  }
  if (cut) notes.push(`The flow has more than ${MOST_HOPS} hops. Follow one of the last to see more.`);

  const hops: HopRecord[] = [];
  const visit = (hop: HopRecord): void => {
    hops.push(hop);
    children.get(hop)!.forEach(visit);
  };
  visit(top);
  return { hops, notes };
}

/** From the first hop of the flow to this one. */
function pathTo(links: Links, hop: HopRecord): HopRecord[] {
  const path = [];
  for (let at: HopRecord | undefined = hop; at; at = links.to(at)?.from) path.push(at);
  return path.reverse();
}

/** A file of a hundred orders leads to a hundred messages, and somebody who follows one does not mean the rest. */
function withoutOtherPieces(children: HopRecord[], wanted: Set<HopRecord>, notes: string[]): HopRecord[] {
  const sends = children.filter(({ sender, state }) => sender && state !== 'rolled back');
  const others = new Set<HopRecord>();
  for (const [name, alike] of Map.groupBy(sends, ({ destination }) => formatDestination(destination))) {
    const unwanted = alike.filter((hop) => !wanted.has(hop));
    if (alike.length <= MOST_ALIKE || unwanted.length === 0 || unwanted.length === alike.length) continue;
    for (const hop of unwanted) others.add(hop);
    notes.push(`Left out: ${counted(unwanted.length, 'other message')} that the same hop led to in ${name}.`);
  }
  return children.filter((hop) => !others.has(hop));
}
