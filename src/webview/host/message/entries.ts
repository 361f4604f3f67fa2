import type { Body } from '../../../jms/body';
import type { Message } from '../../../jms/message';
import { decodeProperties } from '../../../jms/properties';
import { int, string, type TypedValue } from '../../../jms/values';

export type Entry = [name: string, value: TypedValue];

/** The properties as a Java program sees them: the group travels in headers, but is set and read as two properties. */
export function propertiesOf(message: Message): Entry[] {
  const entries: Entry[] = [...decodeProperties(message)];
  if (message.groupId !== null) entries.push(['JMSXGroupID', string(message.groupId)]);
  if (message.groupSequence !== 0) entries.push(['JMSXGroupSeq', int(message.groupSequence)]);
  return entries;
}

export function entriesOf(body: Body): Entry[] {
  if (body.type === 'map') return [...body.entries];
  return body.type === 'stream' ? body.values.map((value) => ['', value]) : [];
}
