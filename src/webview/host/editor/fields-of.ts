import type { FieldBody, FieldEntry, FieldPath, FieldValue, HeaderKey, MessageFields } from '../../../files';
import { HEADER_PROPERTIES } from '../../../files/to-message';
import {
  type Draft,
  type DraftBody,
  type DraftErrors,
  type DraftField,
  type DraftRow,
  emptyDraft,
  type RowList,
  type TextField,
} from '../../protocol/draft';

export const FORM_HEADERS: [HeaderKey, TextField][] = [
  ['to', 'destination'],
  ['priority', 'priority'],
  ['timeToLive', 'timeToLive'],
  ['correlationId', 'correlationId'],
  ['replyTo', 'replyTo'],
  ['type', 'type'],
  ['copies', 'copies'],
];

/** Headers that the form shows as properties, which is how a Java program sets them. */
export const GROUP_PROPERTIES = [
  { key: 'groupId', name: 'JMSXGroupID', type: 'string' },
  { key: 'groupSequence', name: 'JMSXGroupSeq', type: 'int' },
] as const;

const SET_BY_THE_BROKER = /^JMS(Destination|MessageID|Redelivered|XDeliveryCount)$/;

export interface DraftFields {
  fields: MessageFields;
  /** Errors that only the form can have. The values themselves are checked when a message is made from the fields. */
  errors: DraftErrors;
  /** Where in the form each field came from. */
  origins: Map<FieldPath, DraftField>;
}

/** A draft is sent and saved as a message file's fields, so both mean exactly the same. */
export function fieldsOf(draft: Draft): DraftFields {
  const fields: MessageFields = {
    headers: { ...draft.otherHeaders },
    properties: [],
    body: undefined,
    literal: !draft.placeholders,
  };
  const result: DraftFields = { fields, errors: {}, origins: new Map([...FORM_HEADERS, ['body', 'body']]) };
  const { headers } = fields;
  const usual = emptyDraft('');
  for (const [key, field] of FORM_HEADERS) {
    const text =
      field === 'correlationId' || field === 'type' || field === 'destination' ? draft[field] : draft[field].trim();
    if (text !== '' && text !== usual[field]) headers[key] = text;
  }
  if (!draft.persistent) headers.deliveryMode = 'non-persistent';
  if (headers.timeToLive) delete headers.expiration;

  for (const { row, entry, field } of readRows('properties', draft.properties, result.errors)) {
    const group = GROUP_PROPERTIES.find(({ name }) => name === entry[0] && name !== row.givenName);
    result.origins.set(group?.key ?? `properties.${fields.properties.length}`, field);
    if (group) headers[group.key] = row.text;
    else fields.properties.push(entry);
  }
  fields.body = bodyOf(draft.body, result);
  return result;
}

function bodyOf(body: DraftBody, { errors, origins }: DraftFields): FieldBody | undefined {
  const entriesIn = (list: 'entries' | 'values'): FieldEntry[] =>
    readRows(list, body[list], errors).map(({ entry, field }, index) => {
      origins.set(`body.${index}`, field);
      return entry;
    });
  switch (body.type) {
    case 'text':
      return { key: 'text', text: body.nullText && body.text === '' ? null : body.text };
    case 'bytes':
      return { key: body.bytesAs === 'hex' ? 'bytes' : 'bytesText', text: body.bytes };
    case 'map':
      return { key: 'map', entries: entriesIn('entries') };
    case 'stream':
      return { key: 'stream', values: entriesIn('values').map(([, value]) => value) };
    case 'none':
      return undefined;
    case 'original':
      return body.original?.field;
  }
}

/** Leaves out rows that were added and never filled in. */
function readRows(
  list: RowList,
  rows: DraftRow[],
  errors: DraftErrors,
): { row: DraftRow; entry: FieldEntry; field: DraftField }[] {
  const names = new Set<string>();
  return rows.flatMap((row, index) => {
    const given = row.name === row.givenName;
    const name = given ? row.name : row.name.trim();
    if (list !== 'values') {
      if (!given && name === '' && row.text === '') return [];
      const problem = names.has(name) ? `There is already one named ${name}.` : !given && whyNotName(list, name);
      if (problem) errors[`${list}.${index}.name`] = problem;
      names.add(name);
    }
    const { type, text, nested } = row;
    const value: FieldValue | undefined = type === 'map' || type === 'list' ? nested : { type, text };
    return value ? [{ row, entry: [name, value], field: `${list}.${index}.text` as const }] : [];
  });
}

function whyNotName(list: RowList, name: string): string | undefined {
  if (name === '') return 'Enter a name.';
  if (list !== 'properties' || GROUP_PROPERTIES.some((group) => group.name === name)) return undefined;
  const isHeader = HEADER_PROPERTIES.has(name) || SET_BY_THE_BROKER.test(name);
  return isHeader ? `${name} is a header, so it cannot be set as a property.` : undefined;
}
