import type { GroupBy } from '../../../jms/grouping';
import type { MessageId } from '../../../jms/message';
import type { MessagePart, Patch } from '../../../jms/patch';
import { summarize } from '../../../jms/summary';
import { cutTo } from '../../../jms/wording';
import { compilePatches, type DeadLetter, groupDeadLetters, partsOf } from '../../../operations/dead-letters';
import {
  asFirstSent,
  describeCause,
  describeReasons,
  type Place,
  planRetry,
  type RetryPlan,
  type Selection,
} from '../../../operations/transfers';
import type { GroupsView, RetryPreview } from '../../protocol/dead-letters';

const SHOWN_GROUPS = 300;
const SHOWN_CHARACTERS = 400;
const SAMPLES = 20;
const SUGGESTING_MESSAGES = 200;

const cut = (text: string): string => cutTo(text, SHOWN_CHARACTERS + 1);

export function groupsView(letters: DeadLetter[], by: GroupBy): GroupsView {
  const groups = groupDeadLetters(letters, by);
  return {
    count: letters.length,
    groups: groups.slice(0, SHOWN_GROUPS).map(({ value, label, letters: members }) => ({
      value,
      label: cut(label),
      count: members.length,
      example: by.kind === 'cause' && label.includes('#') ? cut(describeCause(members[0]!.message)) : undefined,
    })),
    more: Math.max(0, groups.length - SHOWN_GROUPS),
  };
}

/** The names of properties and fields in messages from all over the queue. */
export function suggestionsOf(letters: DeadLetter[]): MessagePart[] {
  const step = Math.ceil(letters.length / SUGGESTING_MESSAGES);
  const parts = letters.filter((_, index) => index % step === 0).flatMap(({ message }) => partsOf(message));
  return [...new Map(parts.map((part) => [`${part.kind} ${part.name}`, part])).values()];
}

/** A retry of some dead letters, worked out in full but not begun. */
export interface PreparedRetry {
  selection: Selection;
  edit: (message: DeadLetter['message']) => DeadLetter['message'];
  plan: RetryPlan;
  /** The keys of the retriable messages that the patches change. */
  changed: Set<string>;
  preview: RetryPreview;
}

export async function prepareRetry(
  { connection, destination }: Place,
  letters: DeadLetter[],
  patches: Patch[],
  signal: AbortSignal,
): Promise<PreparedRetry> {
  const patch = compilePatches(patches);
  // The plan patches every message, so what changes is noted then. An edit keeps a message's id.
  const changedIds = new WeakSet<MessageId>();
  const edit: PreparedRetry['edit'] = (original) => {
    const { message, changes } = patch(original);
    if (changes.length > 0) changedIds.add(original.id);
    return message;
  };
  const loaded = new Map(letters.map(({ key, message }) => [key, message]));
  const selection: Selection = { connection, source: { kind: 'queue', destination }, messages: letters, loaded };
  const plan = await planRetry(selection, { edit, signal });

  const { changed = [], same = [] } = Object.groupBy(plan.retriable, ({ key }) =>
    changedIds.has(loaded.get(key)!.id) ? 'changed' : 'same',
  );
  const samples = [...changed, ...same].slice(0, SAMPLES).map(({ key, id }) => {
    const { message, changes } = patch(asFirstSent(loaded.get(key)!));
    return {
      key,
      id,
      body: summarize(message, key).preview,
      changes: changes
        .slice(0, SAMPLES)
        .map(({ name, before, after }) => ({ name, before: before && cut(before), after: after && cut(after) })),
    };
  });
  const preview: RetryPreview = {
    count: letters.length,
    retriable: plan.retriable.length,
    changed: changed.length,
    targets: plan.targets,
    leftAlone: describeReasons(plan.leftAlone),
    samples,
  };
  return { selection, edit, plan, changed: new Set(changed.map(({ key }) => key)), preview };
}
