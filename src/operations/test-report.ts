import type { Connection } from '../bridge/connection';
import type { Debugging } from '../bridge/debugging';
import { cutTo, formatNumber } from '../jms/wording';
import { explainWaiting } from './catalogue/debugging';
import { flowLines } from './text/flows';
import { inspectionLines } from './text/inspection';

const MOST_OF_A_KIND = 10;
const MOST_FLOWS = 5;
const MOST_FLOW_LINES = 60;
const LONGEST_LINE = 1000;

/** For a time-out or a failed test: what still waits and why, the findings, the broker's warnings and the latest flows. Its size is bounded. */
export async function testReport({ debugging, management }: Connection): Promise<string> {
  const [state, overview] = await Promise.all([debugging!.state(), management.overview()]);
  const waiting = await explainWaiting(debugging!, overview);
  const sources = [
    ...(overview.scheduled ? [{ name: 'scheduled', source: { kind: 'scheduled' } as const }] : []),
    ...(overview.clients ?? []).flatMap(({ connectionId, consumers }) =>
      consumers.flatMap(({ id: consumerId, destination, held, subscriptionName }) =>
        held && destination.kind === 'topic' && subscriptionName === null
          ? {
              name: `a subscriber of topic://${destination.name}`,
              source: { kind: 'subscriber', connectionId, consumerId } as const,
            }
          : [],
      ),
    ),
  ];
  for (const { name, source } of sources.slice(0, MOST_OF_A_KIND)) {
    waiting.push({ name, pending: 0, text: (await debugging!.whyWaiting({ source })).text });
  }

  const leftOut: string[] = [];
  const first = <T>(what: string, all: T[]): T[] => {
    if (all.length > MOST_OF_A_KIND) leftOut.push(`${formatNumber(all.length - MOST_OF_A_KIND)} more ${what}`);
    return all.slice(0, MOST_OF_A_KIND);
  };
  const inspection = inspectionLines({
    transactions: first('transactions', state.transactions),
    findings: first('findings', state.findings),
    breakpoints: first('breakpoints', state.breakpoints),
    held: first('held messages', state.held),
    paused: first('paused queues', state.paused),
    faults: first('faults', state.faults),
    waiting,
    applications: [],
  });
  const stubs = first('stubs', state.stubs).map(({ description, hits }) => `  ${description} (requests: ${hits})`);
  // A client that was turned away has no connection, so only the log knows of it.
  const problems = (await debugging!.testing.latestProblems()).map((text) => `  ${text}`);
  const lines = [
    ...inspection,
    ...(stubs.length > 0 ? ['', `Stubs: ${stubs.length}`, ...stubs] : []),
    ...(leftOut.length > 0 ? ['', `Not shown: ${leftOut.join(', ')}.`] : []),
    ...(problems.length > 0 ? ['', "The broker's latest warnings:", ...problems] : []),
    ...(await latestFlowLines(debugging!)),
  ];
  return lines.map((line) => cutTo(line, LONGEST_LINE)).join('\n');
}

async function latestFlowLines(debugging: Debugging): Promise<string[]> {
  const flows: string[][] = [];
  const shown = new Set<string>();
  let searches = 0;
  for (const messageId of await debugging.testing.latestMessageIds()) {
    if (shown.has(messageId)) continue;
    if (flows.length === MOST_FLOWS || ++searches > 2 * MOST_FLOWS) {
      flows.push(['Earlier flows are not shown.']);
      break;
    }
    const { flow } = await debugging.flow({ text: messageId });
    if (!flow || shown.has(flow.id)) continue;
    for (const hop of flow.chain) shown.add(hop.messageId);
    const lines = flowLines(flow).filter(Boolean);
    const indented = lines.slice(1, MOST_FLOW_LINES).map((line) => `  ${line}`);
    flows.push([lines[0]!, ...indented, ...(lines.length > MOST_FLOW_LINES ? ['  The flow goes on.'] : [])]);
  }
  return flows.length === 0 ? ['', 'Flows: none'] : flows.reverse().flatMap((lines) => ['', ...lines]);
}
