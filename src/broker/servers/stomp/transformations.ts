import { decodeBody } from '../../../jms/body';
import { asBuffer } from '../../../jms/bytes';
import { JmsError } from '../../../jms/errors';
import type { Message } from '../../../jms/message';
import { formatValue, type TypedMap, type TypedValue } from '../../../jms/values';
import { type DataStructure, decodeDataStructure } from '../../../wire/openwire/messages';

// Maps and advisories as text, in the layout of XStream, which ActiveMQ uses.

/** Objects would need their Java classes, so a subscriber that asks for them is told at once. */
export function checkTransformation(name: string | undefined): void {
  if (!name?.startsWith('jms-') || /^jms-(byte|(map-)?(json|xml)|advisory-json)$/.test(name)) return;
  throw new JmsError('JMSException', `Subscribing with transformation:${name} is not supported.`);
}

export function transformed(message: Message, asked?: string): { transformation: string; text: string } | undefined {
  if (message.dataStructure) return { transformation: 'jms-advisory-json', text: advisoryJson(message) };
  if (message.bodyType !== 'map') return undefined;
  // The answer to a statistics query is transformed even if nobody asked.
  if (message.type !== 'Advisory' && !/^jms-.*(json|xml)$/.test(asked ?? '')) return undefined;
  const body = decodeBody(message);
  const entries = body.type === 'map' ? body.entries : new Map<string, TypedValue>();
  return asked?.endsWith('json')
    ? { transformation: 'jms-map-json', text: mapJson(entries) }
    : { transformation: 'jms-map-xml', text: mapXml(entries) };
}

function tagOf({ type }: TypedValue): string {
  return type === 'bytes' ? 'byte-array' : type;
}

function textOf(value: TypedValue): string {
  return value.type === 'bytes' ? asBuffer(value.value).toString('base64') : formatValue(value);
}

function mapXml(entries: TypedMap): string {
  const escape = (text: string): string =>
    text.replace(/[&<>"'\r\0]/g, (char) => XML_ENTITIES[char] ?? `&#x${char.charCodeAt(0).toString(16)};`);
  const rows = Array.from(entries, ([name, value]) => {
    const element = value.type === 'null' ? '<null/>' : `<${tagOf(value)}>${escape(textOf(value))}</${tagOf(value)}>`;
    return `  <entry>\n    <string>${escape(name)}</string>\n    ${element}\n  </entry>\n`;
  });
  return rows.length > 0 ? `<map>\n${rows.join('')}</map>` : '<map/>';
}

const XML_ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };

/** A name and a string value share one key, since both are `string` elements. */
function mapJson(entries: TypedMap): string {
  const rows = Array.from(entries, ([name, value]) => {
    if (value.type === 'string') return JSON.stringify({ string: [name, value.value] });
    const bare = value.type !== 'bytes' && value.type !== 'char' && /^(true|false|-?\d[\d.e+-]*)$/.test(textOf(value));
    return `{"string":${JSON.stringify(name)},"${tagOf(value)}":${bare ? textOf(value) : JSON.stringify(textOf(value))}}`;
  });
  if (rows.length === 0) return '{"map":""}';
  return `{"map":{"entry":${rows.length === 1 ? rows[0]! : `[${rows.join(',')}]`}}}`;
}

const DESTINATION_CLASSES = { queue: 'Queue', topic: 'Topic', 'temp-queue': 'TempQueue', 'temp-topic': 'TempTopic' };

/** The fields that tell what the advisory is about; ActiveMQ lists every Java field besides. */
function advisoryJson(message: Message): string {
  const subject = decodeDataStructure(message)!;
  const destination =
    'destination' in subject && subject.destination
      ? { '@class': `ActiveMQ${DESTINATION_CLASSES[subject.destination.kind]}`, string: subject.destination.name }
      : undefined;
  const connectionId = 'connectionId' in subject && subject.connectionId ? { value: subject.connectionId } : undefined;
  return JSON.stringify(
    { [subject.command]: { ...fieldsOf(subject), connectionId, destination } },
    (_, value: unknown) => value ?? undefined,
  );
}

function fieldsOf(subject: DataStructure): object {
  switch (subject.command) {
    case 'DestinationInfo':
      return { operationType: subject.op };
    case 'RemoveInfo': {
      const { kind, id } = subject.objectId;
      const className = `${kind[0]!.toUpperCase()}${kind.slice(1)}Id`;
      return { objectId: { '@class': className, ...(typeof id === 'string' ? { value: id } : id) } };
    }
    case 'Message':
      return { messageId: subject.message.id };
    default:
      return { ...subject, command: undefined, password: undefined };
  }
}
