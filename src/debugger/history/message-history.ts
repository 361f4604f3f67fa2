import type { BacklogId } from '../../jms/broker-state';
import type { MessageHistory, TimelineEvent } from '../../jms/debugging';
import { capitalized, counted } from '../../jms/wording';
import { nameOf } from '../words';
import type { History } from './history';
import type { PreviewOf } from './previews';
import { isId, toTimelineEvent } from './timeline';

const LONGEST_HISTORY = 500;
const NAMED_PLACES = 5;

const BEFORE_THIS_RUN =
  'History begins when the broker starts. A restart keeps a message only if it is persistent and waits in a queue or a durable subscription.';
const FORGOTTEN = 'The history keeps only the latest events, and older ones have made room.';

/** Follows one message through the history, keeping track of the backlogs where a copy of it lies. */
export function readMessageHistory(
  history: Pick<History, 'first' | 'last' | 'read'>,
  previewOf: PreviewOf,
  messageId: string,
): MessageHistory {
  const isMessage = isId(messageId);
  const backlogs = new Map<BacklogId, string>();
  const steps: TimelineEvent[] = [];
  /** The message's transactions. A fault in the commit of one of these belongs to its history. */
  const transactions = new Set<string | undefined>();
  let whole = false;
  let end: string | undefined;
  /** The acknowledgement may come before or after the exception that makes it a loss. */
  let loss: string | undefined;
  let omitted = 0;

  for (let sequence = history.first; sequence <= history.last; sequence++) {
    const entry = history.read(sequence);
    const { step, backlog } = entry;
    const endsAll = step.wordsForEach !== undefined && backlog !== undefined && backlogs.has(backlog);
    const isCommitFault = step.kind === 'fault' && transactions.has(entry.transactionId);
    if (!endsAll && !isCommitFault && !isMessage(entry.messageId)) continue;
    if (entry.transactionId) transactions.add(entry.transactionId);
    const text = endsAll ? step.wordsForEach!(entry) : step.words(entry);
    if (steps.length === 0) whole = step.origin === true || step.kind === 'fault';
    if (steps.push(toTimelineEvent(entry, previewOf, text)) > LONGEST_HISTORY) omitted += steps.splice(1, 1).length;
    if (isCommitFault) continue;
    if (step.failure?.(entry).lost) loss = text;

    // Whatever next happens to it in the name of its transaction is that transaction's end.
    for (const other of backlogs.keys()) {
      if (other.kind === 'transaction' && other.id === entry.transactionId) backlogs.delete(other);
    }
    if (endsAll || step.state === null) {
      if (backlog) backlogs.delete(backlog);
      end = text;
    } else if (step.state && backlog) {
      backlogs.set(backlog, step.state(entry));
    }
    for (const owner of step.reaches?.(entry) ?? []) backlogs.set(owner, `waiting in ${nameOf(owner)}`);
  }

  const missing = history.first > 1 ? `${FORGOTTEN} ${BEFORE_THIS_RUN}` : BEFORE_THIS_RUN;
  const incomplete = !whole
    ? missing
    : omitted > 0
      ? `${counted(omitted, 'step')} after the first are left out.`
      : null;
  const now =
    loss && backlogs.size === 0 ? `It is gone. ${capitalized(loss)}.` : describeNow([...backlogs.values()], end);
  return { messageId, steps, now, incomplete };
}

function describeNow(states: string[], end: string | undefined): string {
  if (states.length === 0) return end ? `It is gone. Its last step: ${end}.` : 'The history does not say where it is.';
  if (states.length === 1) return `It is ${states[0]}.`;
  const named = states.slice(0, NAMED_PLACES).map((state) => `One copy is ${state}.`);
  return [...named, ...(states.length > NAMED_PLACES ? ['There are more copies.'] : [])].join(' ');
}
