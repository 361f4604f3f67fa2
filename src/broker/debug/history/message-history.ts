import type { MessageHistory, TimelineEvent } from '../../../jms/debugging';
import type { BacklogOwner } from '../../core/model';
import type { Recent } from '../../services/recent';
import { counted } from '../../../jms/wording';
import { nameOf } from '../words';
import type { History } from './history';
import { isId, presenter } from './timeline';

const LONGEST_HISTORY = 500;
const NAMED_PLACES = 5;

const BEFORE_THIS_RUN =
  'History begins when the broker starts. A restart keeps a message only if it is persistent and waits in a queue or a durable subscription.';
const FORGOTTEN = 'The history keeps only the latest events, and older ones have made room.';

/** Follows one message through the history, keeping track of the places where a copy of it lies. */
export function readMessageHistory(history: History, recent: Recent, messageId: string): MessageHistory {
  const isMessage = isId(messageId);
  const present = presenter(recent);
  const places = new Map<BacklogOwner, string>();
  const steps: TimelineEvent[] = [];
  /** A fault that strikes the commit of one of these is part of the story. */
  const transactions = new Set<string | undefined>();
  let whole = false;
  let end: string | undefined;
  let omitted = 0;

  for (let sequence = history.first; sequence <= history.last; sequence++) {
    const entry = history.read(sequence);
    const { step, place } = entry;
    const sweeps = step.wordsForEach !== undefined && place !== undefined && places.has(place);
    const struck = step.kind === 'fault' && transactions.has(entry.transactionId);
    if (!sweeps && !struck && !isMessage(entry.messageId)) continue;
    if (entry.transactionId) transactions.add(entry.transactionId);
    const text = sweeps ? step.wordsForEach!(entry) : step.words(entry);
    if (steps.length === 0) whole = step.origin === true || step.kind === 'fault';
    if (steps.push(present(entry, text)) > LONGEST_HISTORY) omitted += steps.splice(1, 1).length;
    if (struck) continue;

    // Whatever next happens to it in the name of its transaction is that transaction's end.
    for (const other of places.keys()) {
      if (other.kind === 'transaction' && other.id === entry.transactionId) places.delete(other);
    }
    if (sweeps || step.state === null) {
      if (place) places.delete(place);
      end = text;
    } else if (step.state && place) {
      places.set(place, step.state(entry));
    }
    for (const owner of step.reaches?.(entry) ?? []) places.set(owner, `waiting in ${nameOf(owner)}`);
  }

  const missing = history.first > 1 ? `${FORGOTTEN} ${BEFORE_THIS_RUN}` : BEFORE_THIS_RUN;
  const incomplete = !whole
    ? missing
    : omitted > 0
      ? `${counted(omitted, 'step')} after the first are left out.`
      : null;
  return { messageId, steps, now: describeNow([...places.values()], end), incomplete };
}

function describeNow(states: string[], end: string | undefined): string {
  if (states.length === 0) return end ? `It is gone. Its last step: ${end}.` : 'The history does not say where it is.';
  if (states.length === 1) return `It is ${states[0]}.`;
  const named = states.slice(0, NAMED_PLACES).map((state) => `One copy is ${state}.`);
  return [...named, ...(states.length > NAMED_PLACES ? ['There are more copies.'] : [])].join(' ');
}
