import { parseXml, XmlDocumentType, XmlElement, XmlError } from '@rgrove/parse-xml';
import { messageOf } from '../../jms/errors';
import { collectionOf, unbox } from '../../jms/java/library';
import { ObjectStream } from '../../jms/java/stream';
import { limits } from '../../jms/limits';
import { PROPERTY_TYPES } from '../../jms/values';
import { formatNumber, quoteForError } from '../../jms/wording';
import { countOf } from '../../system/text';
import {
  type FieldBody,
  type FieldEntry,
  type FormatReader,
  type HeaderKey,
  type MessageDocument,
  type MessageFields,
  type Problem,
} from '../fields';
import { readBase64, readUtf8 } from '../scalars';
import { fieldValueOf } from '../to-fields';
import { JMSX_HEADERS } from './jmsx';

// A message template of JMSToolBox (*.jtb): JAXB's XML for its class JTBMessageTemplate.

const HEADERS = new Map<string, HeaderKey>([
  ['jmstype', 'type'],
  ['jmscorrelationid', 'correlationId'],
  ['deliverymode', 'deliveryMode'],
  ['priority', 'priority'],
  ['timetolive', 'timeToLive'],
  ['replytodestinationname', 'replyTo'],
  ['jmsreplyto', 'replyTo'],
]);
const BODY_PARTS = /^(jtbmessagetype|payload(text|bytes|map|object))$/;
const BASE64_MARK = '{##}';

type Report = (severity: Problem['severity'], message: string) => undefined;

/** A template is parsed whole, and an element takes far more room than its tags. */
const MAX_TAGS = 1_000_000;

export function templateReader(): FormatReader {
  let [text, tags] = ['', 0];
  return {
    push(chunk) {
      text += chunk;
      tags += countOf('<', chunk);
      if (tags > MAX_TAGS) throw new Error(`A template may have at most ${formatNumber(MAX_TAGS)} tags.`);
      return [];
    },
    end: () => [documentOf(text)],
  };
}

function documentOf(text: string): MessageDocument {
  const problems: Problem[] = [];
  const report: Report = (severity, message) => void problems.push({ severity, message });
  let fields: MessageFields | undefined;
  try {
    // XML allows nothing before its declaration, but a pasted file often has a blank line there.
    const { root, children } = parseXml(text.replace(/^(\s+)(<\?xml\s[^>]*>)/, '$2$1'), { preserveDocumentType: true });
    if (children.some((child) => child instanceof XmlDocumentType)) throw new Error('A template has no DOCTYPE.');
    fields = fieldsOf(root!, report);
  } catch (error) {
    // The parser calls itself for each element inside another, and has no limit of its own.
    const cause =
      error instanceof RangeError ? `Elements are nested more than ${limits.nesting} deep.` : messageOf(error);
    report('error', error instanceof XmlError ? `The XML is damaged: ${cause.split('\n', 1).join()}.` : cause);
  }
  return { index: 0, fields, problems };
}

const nameOf = ({ name }: XmlElement): string => name.toLowerCase();
const elementsOf = ({ children }: XmlElement): XmlElement[] => children.filter((child) => child instanceof XmlElement);
const textOf = (parent: XmlElement, name: string): string | undefined =>
  elementsOf(parent).find((child) => nameOf(child) === name)?.text;

function fieldsOf(root: XmlElement, report: Report): MessageFields | undefined {
  if (nameOf(root) !== 'jtbmessagetemplate') {
    throw new Error(
      'This XML is no JMSToolBox template. To send it as a body, name it as the textFile of a message file.',
    );
  }
  const headers: MessageFields['headers'] = {};
  const properties = new Map<string, FieldEntry[1]>();
  const seen = new Set<string>();
  const add = (name: string, value: FieldEntry[1] & { text: string }): void => {
    if (properties.has(name)) throw new Error(`The property ${quoteForError(name)} is given twice.`);
    const header = JMSX_HEADERS.get(name);
    if (header) headers[header] = value.text;
    else properties.set(name, value);
  };

  for (const element of elementsOf(root)) {
    const name = nameOf(element);
    const header = HEADERS.get(name);
    if (seen.has(name) && name !== 'jtbproperties') throw new Error(`<${element.name}> is given twice.`);
    seen.add(name);
    if (name === 'jtbproperties') {
      add(...typedProperty(element));
    } else if (name === 'properties') {
      // Up to version 4.11, all properties were strings.
      for (const entry of elementsOf(element))
        add(textOf(entry, 'key') ?? '', { type: 'string', text: textOf(entry, 'value') ?? '' });
    } else if (elementsOf(element).length > 0 && (header || BODY_PARTS.test(name))) {
      throw new Error(`<${element.name}> holds elements, but takes text. Write &lt; for <.`);
    } else if (header) {
      if (element.text.trim()) headers[header] = element.text;
    } else if (name === 'deliverydelay') {
      if (Number(element.text) === 0) continue;
      add('AMQ_SCHEDULED_DELAY', { type: 'long', text: element.text });
      report('note', "The delivery delay is sent as AMQ_SCHEDULED_DELAY, which needs the broker's scheduler.");
    } else if (!BODY_PARTS.test(name)) {
      report('loss', `<${element.name}> is not an element that we know, and is left out.`);
    }
  }

  const type = textOf(root, 'jtbmessagetype')?.trim().toUpperCase();
  if (type === 'OBJECT' || type === 'STREAM') {
    return report('loss', `The message is left out: JMSToolBox does not save the body of a template of type ${type}.`);
  }
  const fields = { headers, properties: [...properties], body: bodyOf(type, root, report), literal: true };
  const variables = new Set(JSON.stringify(fields).match(/\$\{[^{}"]{1,100}\}/g));
  if (variables.size > 0) {
    report(
      'loss',
      `JMSToolBox keeps its variables elsewhere, so these are not filled in: ${[...variables].join(', ')}.`,
    );
  }
  return fields;
}

function typedProperty(element: XmlElement): [string, FieldEntry[1] & { text: string }] {
  const name = textOf(element, 'name');
  if (!name) throw new Error('A property has no name.');
  const kind = textOf(element, 'kind')?.trim() ?? 'STRING';
  const type = PROPERTY_TYPES.find((each) => each === kind.toLowerCase());
  if (!type) throw new Error(`The property ${quoteForError(name)} is of the unknown kind ${quoteForError(kind)}.`);
  const value = textOf(element, 'value');
  if (value === undefined) return [name, { type: 'null', text: '' }];
  return [name, { type, text: decoded(value, `The property ${quoteForError(name)}`) }];
}

/** JMSToolBox writes in its JVM's default character set, which the file does not name. */
const decoded = (base64: string, what: string): string => readUtf8(readBase64(base64), what, { keepMark: true });

function bodyOf(type: string | undefined, root: XmlElement, report: Report): FieldBody | undefined {
  switch (type) {
    case 'MESSAGE':
      return undefined;
    case 'TEXT': {
      const text = textOf(root, 'payloadtext') ?? null;
      const marked = text?.trim().startsWith(BASE64_MARK);
      return { key: 'text', text: marked ? decoded(text!.trim().slice(BASE64_MARK.length), 'The text') : text };
    }
    case 'BYTES':
      return { key: 'bytesBase64', text: textOf(root, 'payloadbytes') ?? '' };
    case 'MAP':
      return { key: 'map', entries: mapOf(readBase64(textOf(root, 'payloadmap') ?? ''), report) };
    default:
      throw new Error('<jtbMessageType> has to be TEXT, BYTES, MAP or MESSAGE.');
  }
}

function mapOf(serialized: Uint8Array, report: Report): FieldEntry[] {
  if (serialized.length === 0) return [];
  const object = new ObjectStream(serialized).read();
  const map = object.type === 'object' && object.parts[0] && collectionOf(object.parts[0]);
  if (!map || map.kind !== 'Map') throw new Error('<payloadMap> holds no Java map.');
  const entries: FieldEntry[] = [];
  for (let i = 0; i + 1 < map.items.length; i += 2) {
    const [key, value] = [map.items[i]!, unbox(map.items[i + 1]!)];
    if (key.type !== 'string') throw new Error('<payloadMap> has a key that is no string.');
    if (value) entries.push([key.value, fieldValueOf(value)]);
    else report('loss', `The map entry ${quoteForError(key.value)} is a Java object, and is left out.`);
  }
  return entries;
}
