import type { Profiler } from 'node:inspector';
import { Session } from 'node:inspector/promises';

/** Milliseconds by owner: this extension with what it calls, the garbage collector, or the rest of the host. */
type Shares = Record<'extension' | 'collector' | 'rest', number>;

export interface HostProfile {
  total: Shares;
  /** The longest stretch without a pause. */
  longest: Shares;
}

/** Samples this process while the work runs. `isOurs` is given the URL of a script. */
export async function profileHost(
  work: () => Promise<unknown>,
  isOurs: (url: string) => boolean,
): Promise<HostProfile> {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.start');
  await work();
  const { profile } = await session.post('Profiler.stop');
  session.disconnect();

  const owners = ownersOf(profile.nodes, isOurs);
  const none = (): Shares => ({ extension: 0, collector: 0, rest: 0 });
  const [total, stretches] = [none(), [none()]];
  // The first sample holds the profiler's own start.
  for (const [index, id] of [...profile.samples!.entries()].slice(10)) {
    const owner = owners.get(id);
    if (!owner) stretches.push(none());
    else for (const shares of [total, stretches.at(-1)!]) shares[owner] += profile.timeDeltas![index]! / 1000;
  }
  const sum = ({ extension, collector, rest }: Shares): number => extension + collector + rest;
  return { total, longest: stretches.reduce((a, b) => (sum(b) > sum(a) ? b : a)) };
}

function ownersOf(nodes: Profiler.ProfileNode[], isOurs: (url: string) => boolean): Map<number, keyof Shares> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const owners = new Map<number, keyof Shares>();
  const visit = ({ id, callFrame, children = [] }: Profiler.ProfileNode, calledByUs: boolean): void => {
    const ours = calledByUs || isOurs(callFrame.url);
    if (callFrame.functionName === '(garbage collector)') owners.set(id, 'collector');
    else if (callFrame.functionName !== '(idle)') owners.set(id, ours ? 'extension' : 'rest');
    for (const child of children) visit(byId.get(child)!, ours);
  };
  visit(nodes[0]!, false);
  return owners;
}

export function formatShares({ extension, collector, rest }: Shares): string {
  return `${extension.toFixed(0)} ms in the extension, ${collector.toFixed(0)} ms collecting garbage, ${rest.toFixed(0)} ms in the rest`;
}
