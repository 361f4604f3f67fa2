import { HEADER_ENTRIES } from '../../jms/core-format/properties';
import { JmsError } from '../../jms/errors';
import type { MessageIds } from './message-ids';

// Artemis's client turns a JMS selector into a filter: it renames the headers and appends a clause for noLocal.
// These functions undo and redo that exactly. A client deletes a durable subscription whose filter it does not recognise.

export interface Selection {
  selector: string | null;
  noLocal: boolean;
}

const HEADER_NAMES: [artemis: string, jms: string][] = [
  ['AMQPriority', 'JMSPriority'],
  ['AMQTimestamp', 'JMSTimestamp'],
  ['AMQExpiration', 'JMSExpiration'],
  ['AMQDurable', 'JMSDeliveryMode'],
  ['AMQUserID', 'JMSMessageID'],
  ['AMQGroupID', 'JMSXGroupID'],
];
const DELIVERY_MODES: [artemis: string, jms: string][] = [
  ['DURABLE', 'PERSISTENT'],
  ['NON_DURABLE', 'NON_PERSISTENT'],
];

const STRING_OR_NAME = /'((?:[^']|'')*)'|[\p{L}_$][\p{L}\p{N}_$]*/gu;
const ID_HEADER = /^(JMSCorrelationID|JMSMessageID|AMQUserID)$/;
const COMPARED_WITH_ID_HEADER = /\s*(=|<>)\s*(JMSCorrelationID|JMSMessageID|AMQUserID)\b/y;
/** Artemis has values for these names. Here they would silently match nothing. */
const UNSUPPORTED_NAMES = new Set(['AMQSize', 'AMQAddress', ...HEADER_ENTRIES.filter((name) => name.startsWith('_'))]);
const NO_LOCAL = /(?:^| AND )__AMQ_CID<>'[^']*'$/;

/** With `ids`, a message id that a Core client was shown stands for the original one. */
export function fromFilter(filter: string | null, ids?: MessageIds): Selection {
  const own = filter?.replace(NO_LOCAL, '') ?? '';
  const selector = rename(own, new Map(HEADER_NAMES), new Map(DELIVERY_MODES), (id) => ids?.fromAlias(id) ?? id);
  return { selector: selector.trim() ? selector : null, noLocal: own.length < (filter?.length ?? 0) };
}

export function toFilter({ selector, noLocal }: Selection, clientId: string, ids: MessageIds): string | null {
  const reversed = (pairs: [string, string][]) => new Map(pairs.map(([artemis, jms]) => [jms, artemis]));
  const own = selector && rename(selector, reversed(HEADER_NAMES), reversed(DELIVERY_MODES), (id) => ids.toAlias(id));
  return [own, noLocal && `__AMQ_CID<>'${clientId}'`].filter(Boolean).join(' AND ') || null;
}

function rename(
  text: string,
  names: Map<string, string>,
  modes: Map<string, string>,
  translateId: (id: string) => string,
): string {
  const testsMode = /\b(AMQDurable|JMSDeliveryMode)\b/.test(text);
  /** Whether the last name was that of a header which holds a message id. */
  let afterIdHeader = false;
  return text.replace(STRING_OR_NAME, (word: string, literal: string | undefined, at: number) => {
    if (literal !== undefined) {
      COMPARED_WITH_ID_HEADER.lastIndex = at + word.length;
      const isId = afterIdHeader || COMPARED_WITH_ID_HEADER.test(text);
      if (isId && !literal.includes("'")) return `'${translateId(literal).replaceAll("'", "''")}'`;
      return testsMode && modes.has(literal) ? `'${modes.get(literal)}'` : word;
    }
    if (UNSUPPORTED_NAMES.has(word))
      throw new JmsError('InvalidSelectorException', `${word} is not supported in a selector.`);
    if (!/^(NOT|IN|LIKE)$/i.test(word)) afterIdHeader = ID_HEADER.test(word);
    return names.get(word) ?? word;
  });
}
