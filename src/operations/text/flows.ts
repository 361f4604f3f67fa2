import { formatDestination } from '../../jms/destination';
import { formatTime } from '../../jms/display';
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
} from '../../jms/flows';
import { describeListener, stackLines } from '../../jms/listeners';

export function flowAnswerLines(answer: FlowAnswer): string[] {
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
export function flowLines(shown: Flow): string[] {
  const numbers = new Map(shown.chain.map(({ id }, index) => [id, index + 1]));
  const width = `${shown.chain.length}. `.length;
  const hopLines = (hop: Hop): string[] => {
    const { link, sender, subscription, destination, sentAt, messageId, preview, remarks, listener, exception } = hop;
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
      ...(exception ? stackLines(exception) : []),
    ];
    return [
      '',
      `${`${numbers.get(hop.id)}.`.padEnd(width)}${place}: ${describeState(hop)}${listener ? ` (${describeListener(listener)})` : ''}`,
      ...details.map((line) => ' '.repeat(width) + line),
    ];
  };
  return [`Flow of ${formatTime(shown.startedAt)}: ${describeFlow(shown)}`, ...shown.chain.flatMap(hopLines)];
}
