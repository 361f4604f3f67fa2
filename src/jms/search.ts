import { escapeRegExp } from '../system/regexp';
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
  inSize(message: Message): boolean;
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
  const part = partOf(wanted);
  const mayBeInUtf8: Finder['mayBeInUtf8'] = (bytes) => part.inUtf8.test(asBuffer(bytes).toString('latin1'));
  const inText: Finder['inText'] = (value) => {
    if (!value || !part.inString.test(value)) return false;
    const lower = value.toLowerCase();
    return (
      lower.includes(wanted) || (unpictured !== wanted && lower.includes(unpictured)) || Boolean(loose?.test(lower))
    );
  };
  const mayBeSize = /^[\d\s.kmb]+$/.test(wanted);
  /** Neighbours are often sent in the same millisecond, and formatting a time is slow. */
  let last = { time: 0 as number | bigint, found: false };
  const inTime: Finder['inTime'] = (time) => {
    if (!mayBeTime || !time) return false;
    if (time !== last.time) last = { time, found: inText(String(time)) || inText(formatTime(Number(time))) };
    return last.found;
  };
  return {
    inText,
    mayBeInUtf8,
    isWord: (other) => other === word,
    inTime,
    inSize: ({ bodyType, content }) =>
      mayBeSize && inText(formatBodySize({ bodyType, bodyBytes: content?.length ?? 0 })),
    inBytes: (bytes) =>
      (mayBeInUtf8(bytes) && inText(asBuffer(bytes).toString())) ||
      (hex !== undefined && asBuffer(bytes).includes(hex)),
  };
}

/**
 * Characters that a match may have in another form than their own or their upper case. Examples are `k`, which is also
 * the lower case of the Kelvin sign, white space, and the pictures of control characters.
 */
const IRREGULAR = /[\0- \s\x7fikßåθωǆǉǌǳᾀ-ῳ␀-␡\ufffd\ud800-\udfff]|\u0307/;

/** Patterns for the longest regular stretch of the text, which every match has: in a string, and in UTF-8 read as Latin-1. */
function partOf(lowerCase: string): { inString: RegExp; inUtf8: RegExp } {
  const longest = lowerCase.split(IRREGULAR).reduce((best, each) => (each.length > best.length ? each : best));
  const part = longest.slice(0, 100);
  const utf8 = (char: string): string => Buffer.from(char).toString('latin1');
  const inUtf8 = escapeRegExp(part).replace(
    /[\x80-\uffff]/g,
    (char) => `(?:${utf8(char)}|${utf8(char.toUpperCase())})`,
  );
  return { inString: new RegExp(escapeRegExp(part), 'i'), inUtf8: new RegExp(inUtf8, 'i') };
}

/** The table shows a line break as a space, and formatting JSON or XML adds white space beside its punctuation. */
function withAnySpacing(text: string): RegExp {
  const source = escapeRegExp(text).replace(/(?<=(\S))\s+(?=\\?(\S))/g, (_, before: string, after: string) =>
    /[:,{[>]/.test(before) || /[}\]<]/.test(after) ? '\\s*' : '\\s+',
  );
  return new RegExp(source);
}

function inHeaders(finder: Finder, message: Message): boolean {
  const { inText } = finder;
  const { timestamp, expiration, redeliveries, groupId, groupSequence, userId, replyTo, originalDestination } = message;
  return (
    inText(formatMessageId(message.id)) ||
    inText(message.persistent ? 'PERSISTENT' : 'NON_PERSISTENT') ||
    inText(message.correlationId) ||
    inText(message.type) ||
    inText(message.blob?.url) ||
    finder.inSize(message) ||
    // These three travel as headers, and are shown as properties.
    (groupId !== null && (inText('JMSXGroupID') || inText(groupId))) ||
    (groupSequence !== 0 && (inText('JMSXGroupSeq') || inText(String(groupSequence)))) ||
    (userId !== null && (inText('JMSXUserID') || inText(userId))) ||
    inText(formatDestination(message.destination)) ||
    inText(replyTo && formatDestination(replyTo)) ||
    inText(originalDestination && formatDestination(originalDestination)) ||
    [message.priority, redeliveries + 1, redeliveries > 0, message.bodyType].some((word) =>
      finder.isWord(String(word)),
    ) ||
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
