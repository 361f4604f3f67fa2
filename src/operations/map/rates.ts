import type { SystemMap } from './system-map';

/** A rate is the mean over this long, which is more than the time between an external broker's polls. */
const RATE_MS = 10_000;

/** Works out messages a second from the counts of successive maps. */
export class Rates {
  private samples: { time: number; counts: Map<string, number> }[] = [];

  addTo({ nodes, links }: SystemMap, time: number): SystemMap {
    const counts = new Map<string, number>();
    const earlier = this.samples.filter((sample) => sample.time >= time - RATE_MS && sample.time < time);
    this.samples = [...earlier, { time, counts }];
    const rateOf = (key: string, count: number | undefined): number | undefined => {
      if (count === undefined) return undefined;
      counts.set(key, count);
      // Nothing is counted across a gap, or where a restart or a reset set the count back.
      const start = earlier.findLastIndex((sample) => (sample.counts.get(key) ?? Infinity) > count) + 1;
      const first = earlier[start];
      return first && ((count - first.counts.get(key)!) * 1000) / (time - first.time);
    };
    return {
      nodes: nodes.map((node) =>
        node.kind === 'application'
          ? node
          : {
              ...node,
              rateIn: rateOf(`in ${node.id}`, node.counts?.enqueued),
              rateOut: rateOf(`out ${node.id}`, node.counts?.dequeued),
            },
      ),
      links: links.map((link) => ({ ...link, rate: rateOf(link.id, link.count) })),
    };
  }
}
