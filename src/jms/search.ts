import { decodeBody } from './body';
import { asBuffer } from './bytes';
import { formatDestination } from './destination';
import { formatBodySize, formatTime } from './display';
import { condenseFailureCause, FAILURE_CAUSE } from './failure-cause';
import { type JavaNode, readJavaObject } from './java';
import { formatMessageId, type Message } from './message';
import { decodeProperties } from './properties';
import { type MessageSummary, summarize } from './summary';
import { formatValue, type TypedMap, type TypedValue } from './values';

/** The columns of the message table that do not come from the message itself. */
export type DeliveryStatus = Pick<MessageSummary, 'heldBy' | 'due'>;

/** The text searched for, as a test for each kind of value. */
interface Finder {
  inText: (text: string | null | undefined) => boolean;
  /**
   * Matches only the whole of a word that most messages have, such as `false` or `text`. A part would match them all.
   */
  isWord(word: string): boolean;
  inTime(epochMs: number | bigint | undefined): boolean;
  inBytes(bytes: Uint8Array): boolean;
  /** False if these bytes, read as UTF-8, cannot have the text. That is far quicker to tell than decoding them. */
  mayBeInUtf8(bytes: Uint8Array): boolean;
}

/** A longer search text must match white space exactly. */
const MAX_LOOSE_CHARS = 1000;

/** A test for whether a message has the text, in any letter case, in a value as the browser shows it. */
export function searchFor(text: string): (message: Message, status?: DeliveryStatus) => boolean {
  const finder = finderFor(text);
  return (message, { heldBy, due } = {}) => {
    if (inHeaders(finder, message) || finder.inText(heldBy) || finder.inTime(due)) return true;
    try {
      return inProperties(finder, decodeProperties(message)) || inBody(finder, message);
    } catch {
      // What cannot be decoded is searched as it is stored.
      const stored = [message.properties, message.content];
      return stored.some((bytes) => bytes && finder.inBytes(bytes)) || inPreview(finder, message);
    }
  };
}

function finderFor(text: string): Finder {
  const wanted = text.toLowerCase();
  const word = wanted.trim();
  // The pages show a control character as its picture, such as ␀.
  const unpictured = wanted.replace(/[␀-␟␡]/g, (char) =>
    char === '␡' ? '\x7f' : String.fromCharCode(char.charCodeAt(0) - 0x2400),
  );
  const loose = /\S\s+\S/.test(word) && text.length <= MAX_LOOSE_CHARS ? withAnySpacing(unpictured) : undefined;
  const hex = /^([\da-f]{2}\s*)+$/.test(word) ? Buffer.from(word.replace(/\s/g, ''), 'hex') : undefined;
  const mayBeTime = /^[\d\s:.-]+$/.test(wanted);
  const part = asciiPartOf(wanted);
  const mayBeInUtf8: Finder['mayBeInUtf8'] = (bytes) => part?.test(asBuffer(bytes).toString('latin1')) ?? true;
  const inText: Finder['inText'] = (value) => {
    if (!value || part?.test(value) === false) return false;
    const lower = value.toLowerCase();
    return (
      lower.includes(wanted) || (unpictured !== wanted && lower.includes(unpictured)) || Boolean(loose?.test(lower))
    );
  };
  return {
    inText,
    mayBeInUtf8,
    isWord: (other) => other === word,
    inTime: (time) => mayBeTime && Boolean(time) && (inText(String(time)) || inText(formatTime(Number(time)))),
    inBytes: (bytes) =>
      (mayBeInUtf8(bytes) && inText(asBuffer(bytes).toString())) ||
      (hex !== undefined && asBuffer(bytes).includes(hex)),
  };
}

/**
 * Finds the longest stretch of plain ASCII in the text, which every match must have. It leaves out `i` and `k`, since
 * they are also the lower case of `İ` and of the Kelvin sign.
 */
function asciiPartOf(lowerCase: string): RegExp | undefined {
  const [longest] = (lowerCase.match(/[!-hjl-~]{1,100}/g) ?? []).toSorted((a, b) => b.length - a.length);
  return longest === undefined ? undefined : new RegExp(escape(longest), 'i');
}

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The table shows a line break as a space, and formatting JSON or XML adds white space beside its punctuation. */
function withAnySpacing(text: string): RegExp {
  const source = escape(text).replace(/(?<=(\S))\s+(?=\\?(\S))/g, (_, before: string, after: string) =>
    /[:,{[>]/.test(before) || /[}\]<]/.test(after) ? '\\s*' : '\\s+',
  );
  return new RegExp(source);
}

function inHeaders(finder: Finder, message: Message): boolean {
  const { timestamp, expiration, redeliveries, groupId, groupSequence, userId, bodyType } = message;
  const destinations = [message.destination, message.replyTo, message.originalDestination];
  const texts = [
    formatMessageId(message.id),
    message.persistent ? 'PERSISTENT' : 'NON_PERSISTENT',
    message.correlationId,
    message.type,
    message.blob?.url,
    formatBodySize({ bodyType, bodyBytes: message.content?.length ?? 0 }),
    // These three travel as headers, and are shown as properties.
    ...(groupId === null ? [] : ['JMSXGroupID', groupId]),
    ...(groupSequence === 0 ? [] : ['JMSXGroupSeq', String(groupSequence)]),
    ...(userId === null ? [] : ['JMSXUserID', userId]),
  ];
  const words = [message.priority, redeliveries + 1, redeliveries > 0, bodyType];
  return (
    texts.some(finder.inText) ||
    destinations.some((destination) => destination && finder.inText(formatDestination(destination))) ||
    words.some((word) => finder.isWord(String(word))) ||
    (timestamp > 0 ? finder.inTime(timestamp) : finder.isWord('not set')) ||
    (expiration > 0 ? finder.inTime(expiration) : finder.isWord('never'))
  );
}

function inProperties(finder: Finder, properties: TypedMap): boolean {
  const cause = properties.get(FAILURE_CAUSE);
  return inMap(finder, properties) || finder.inText(cause && condenseFailureCause(formatValue(cause)));
}

function inBody(finder: Finder, message: Message): boolean {
  const { bodyType, bodyFormat, compressed, content } = message;
  const isUtf8 = bodyType === 'text' && bodyFormat === undefined && !compressed;
  if (isUtf8 && content && !finder.mayBeInUtf8(content)) return false;
  const body = decodeBody(message);
  switch (body.type) {
    case 'none':
      return false;
    case 'text':
      return finder.inText(body.text) || (message.compressed && inPreview(finder, message));
    case 'bytes':
      return finder.inBytes(body.bytes) || (message.compressed && inPreview(finder, message));
    case 'map':
      return inMap(finder, body.entries) || inPreview(finder, message);
    case 'stream':
      return body.values.some((value) => inValue(finder, value)) || inPreview(finder, message);
    case 'object':
      return (
        finder.inBytes(body.bytes) || inObject(finder, readJavaObject(body.bytes).root) || inPreview(finder, message)
      );
  }
}

/** The table's Body column, which has its own form for all but plain text, such as `{a=1, b=2}` for a map. */
function inPreview(finder: Finder, message: Message): boolean {
  return finder.inText(summarize(message, '').preview);
}

function inMap(finder: Finder, map: TypedMap): boolean {
  for (const [name, value] of map) if (finder.inText(name) || inValue(finder, value)) return true;
  return false;
}

function inValue(finder: Finder, value: TypedValue): boolean {
  return (
    finder.isWord(value.type) ||
    (value.type === 'bytes' ? finder.inBytes(value.value) : finder.inText(formatValue(value)))
  );
}

function inObject(finder: Finder, node: JavaNode | undefined): boolean {
  if (!node) return false;
  const { name, type, text = '', children = [] } = node;
  const line = `${name}: ${type === 'java.lang.String' ? `"${text}"` : text}`;
  return finder.inText(line) || finder.inText(type) || children.some((child) => inObject(finder, child));
}
