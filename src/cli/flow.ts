import { formatDestination } from '../jms/destination';
import { formatTime } from '../jms/display';
import {
  describeCount,
  describeFlow,
  describeState,
  describeTimes,
  type Flow,
  type FlowAnswer,
  type FlowSummary,
  formatDuration,
  type Hop,
} from '../jms/flows';
import { withConnection } from './connect';
import { print } from './terminal';

export interface FlowFlags {
  data?: string;
  pick?: string;
  json?: boolean;
}

/** Exits with 1 if no flow matches, as grep does. */
export function flow(text: string, { data, pick, json }: FlowFlags): Promise<void> {
  return withConnection({ data }, async ({ debugging }) => {
    const answer = await debugging!.flow({ text, pick });
    if (pick !== undefined && answer.flows.length > 0 && answer.flow?.id !== pick) {
      throw new Error(`None of the flows of "${answer.text}" has the id ${pick}. Leave out --pick to list them.`);
    }
    for (const line of json ? [JSON.stringify(answer)] : linesOf(answer)) await print(line);
    if (answer.flows.length === 0) process.exitCode = 1;
  });
}

function linesOf(answer: FlowAnswer): string[] {
  const { text, flows, flow: shown, notes } = answer;
  const lines = shown
    ? flowLines(shown)
    : flows.length === 0
      ? [`No message in the history has "${text}".`]
      : [`"${text}" is in ${describeCount(answer)}. Show one with --pick ID.`, ...flows.flatMap(summaryLines)];
  const allNotes = [...(shown?.notes ?? []), ...notes];
  return allNotes.length > 0 ? [...lines, '', ...allNotes] : lines;
}

function summaryLines(summary: FlowSummary): string[] {
  const { id, startedAt, destination, preview } = summary;
  return [
    '',
    id,
    `  ${formatTime(startedAt)} · ${formatDestination(destination)} · ${describeFlow(summary)}`,
    ...(preview ? [`  ${preview}`] : []),
  ];
}

/** Hops are numbered, and each names the one before it, so that a long chain does not run off the right edge. */
function flowLines(shown: Flow): string[] {
  const numbers = new Map(shown.chain.map(({ id }, index) => [id, index + 1]));
  const width = `${shown.chain.length}. `.length;
  const hopLines = (hop: Hop): string[] => {
    const { link, sender, subscription, destination, sentAt, messageId, preview, remarks } = hop;
    const place = `${formatDestination(destination)}${subscription === null ? '' : ` › ${subscription}`}`;
    const details = [
      [
        `+${formatDuration(Math.max(0, sentAt - shown.startedAt))}`,
        ...(sender === null ? [] : [`sent by ${sender}`]),
        ...describeTimes(hop),
      ].join(' · '),
      preview ? `${messageId} · ${preview}` : messageId,
      ...(link ? [`From ${numbers.get(link.from)}, ${link.certain ? 'certain' : 'inferred'}: ${link.reason}`] : []),
      ...remarks,
    ];
    return [
      '',
      `${`${numbers.get(hop.id)}.`.padEnd(width)}${place}: ${describeState(hop)}`,
      ...details.map((line) => ' '.repeat(width) + line),
    ];
  };
  return [`Flow of ${formatTime(shown.startedAt)}: ${describeFlow(shown)}`, ...shown.chain.flatMap(hopLines)];
}
