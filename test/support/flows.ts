import type { Flow } from '../../src/jms/flows.ts';

/** A flow as an indented list, a hop a line. A question mark marks a link that is inferred. */
export function outline({ chain }: Flow) {
  const depths = new Map<number, number>();
  return chain.map(({ id, link, destination, subscription, state, retries }) => {
    depths.set(id, link ? depths.get(link.from)! + 1 : 0);
    const arrow = link ? `${link.kind}${link.certain ? '' : '?'} > ` : '';
    const place = subscription ? `${destination.name}/${subscription}` : destination.name;
    return `${'  '.repeat(depths.get(id)!)}${arrow}${place}: ${state}${retries ? `, ${retries} retry` : ''}`;
  });
}
