import { messageOf } from '../../jms/errors';
import { causePattern } from '../../jms/failure-cause';
import type { GroupBy, GroupFilter } from '../../jms/grouping';
import type { Message } from '../../jms/message';
import { describeCause, describeOrigin } from '../transfers';
import { partReader } from './parts';
import type { DeadLetter } from './read';

export interface Group {
  value: string;
  /** The value, or the cause itself if all of the group have the same one. */
  label: string;
  letters: DeadLetter[];
}

/** The largest group comes first. Throws if `by` has a bad name. */
export function groupDeadLetters(letters: DeadLetter[], by: GroupBy): Group[] {
  const valueOf = valueReader(by);
  const groups = Array.from(
    Map.groupBy(letters, ({ message }) => valueOf(message)),
    ([value, members]) => ({ value, label: (by.kind === 'cause' && sharedCause(members)) || value, letters: members }),
  );
  return groups.sort((a, b) => b.letters.length - a.letters.length);
}

/** The dead letters that are in all of these groups. */
export function filterDeadLetters(letters: DeadLetter[], filters: GroupFilter[]): DeadLetter[] {
  return filters.reduce((left, { by, value }) => {
    const valueOf = valueReader(by);
    return left.filter(({ message }) => valueOf(message) === value);
  }, letters);
}

function valueReader(by: GroupBy): (message: Message) => string {
  let read: (message: Message) => string | undefined = describeOrigin;
  if ('name' in by && (by.kind === 'property' || by.kind === 'field')) read = partReader(by);
  else if (by.kind === 'cause') read = (message) => causePattern(describeCause(message));
  return (message) => {
    try {
      return read(message) ?? '(absent)';
    } catch (error) {
      // The messages that cannot be read for one reason are a group too.
      return `(${messageOf(error)})`;
    }
  };
}

function sharedCause(letters: DeadLetter[]): string | undefined {
  const causeOf = ({ message }: DeadLetter): string | undefined => {
    try {
      return describeCause(message);
    } catch {
      return undefined;
    }
  };
  const first = causeOf(letters[0]!);
  return letters.every((letter) => causeOf(letter) === first) ? first : undefined;
}
