import { decodeBody, encodeBody, startOfText } from '../../jms/body';
import { asBuffer } from '../../jms/bytes';
import { formatSize } from '../../jms/display';
import { formatValue } from '../../jms/values';
import { counted } from '../../jms/wording';
import { escapeRegExp } from '../../system/regexp';
import type { HopLog, HopRecord } from './hop-log';
import { traceIdIn } from './identifiers';

/** Decoding a compressed, map or stream body is slow, so a search decodes only the newest of them. */
const MOST_DECODED = { bodies: 2000, bytes: 8 * 1024 * 1024 };
/** A long, repetitive text is slow to look for in bodies that resemble it, so the search ends after this time. */
const LONGEST_SCAN_MS = 1000;

export interface Found {
  /** Oldest first. */
  hops: HopRecord[];
  /** Whether the text stands as a whole word in a property or body of these hops, so that it may link them. */
  asValue: boolean;
  /** Whole sentences on what could not be searched. */
  notes: string[];
}

/** How well a value matches. More is better. */
const Match = { none: 0, part: 1, word: 2 };
type Match = number;

/**
 * Finds the hops that have the text. A message id wins over all else, and whole words win over parts of words, so
 * that `order-1` does not find `order-17`.
 */
export function search(log: HopLog, hops: HopRecord[], text: string): Found {
  const withId = hops.filter((hop) => log.identifiersOf(hop).messageId === text);
  if (withId.length > 0) return { hops: withId, asValue: false, notes: [] };

  const traceId = traceIdIn(text);
  const inText = matcherFor([text], '\\p{L}\\p{N}', 'iu');
  // A body is searched as the bytes it has: UTF-8, or Java's variant of that.
  const spellings = [text, text.toLowerCase(), text.toUpperCase()].flatMap((each) => [
    Buffer.from(each).toString('latin1'),
    asBuffer(encodeBody({ type: 'text', text: each }).content!).toString('latin1', 4),
  ]);
  const inBytes = matcherFor(/^\p{ASCII}*$/u.test(text) ? [text] : spellings, 'a-z\\d', 'i');
  const missed = { large: 0, overwritten: 0, encoded: 0 };
  const budget = { ...MOST_DECODED };

  const inBody = (hop: HopRecord): Match => {
    const { bodyLength, bodyType, compressed } = hop;
    const bytes = bodyLength === 0 ? '' : log.latin1BodyOf(hop);
    if (bytes === undefined) return (missed.overwritten++, Match.none);
    // A text begins with its length, whose last byte may look like a letter.
    const inPlace = (): Match => inBytes(bodyType === 'text' ? bytes.slice(4) : bytes);
    const raw = compressed ? Match.none : isCoreText(hop) ? inText(keptTextOf(log, hop)) : inPlace();
    if (bytes.length < bodyLength) return (missed.large++, raw);
    if (raw === Match.word || (!compressed && bodyType !== 'map' && bodyType !== 'stream')) return raw;
    if (budget.bodies-- <= 0 || budget.bytes <= 0) return (missed.encoded++, raw);
    const decoded = decodedBodyOf(log, hop);
    if (decoded === undefined) return (missed.encoded++, raw);
    budget.bytes -= decoded.length;
    return inText(decoded);
  };

  const words: HopRecord[] = [];
  const parts: HopRecord[] = [];
  let last = { bodyAt: -1, match: Match.none };
  const deadline = performance.now() + LONGEST_SCAN_MS;
  let unread = hops.length;
  while (unread > 0 && performance.now() < deadline) {
    const hop = hops[--unread]!;
    const identifiers = log.identifiersOf(hop);
    if (hop.propertiesLength < 0) missed.large++;
    let match = traceId && identifiers.traceId === traceId ? Match.word : inText(hop.correlationId ?? '');
    if (match !== Match.word) match = Math.max(match, inText(identifiers.propertyText));
    if (match !== Match.word && hop.bodyLength > 0) {
      // The copies of a publication share its body.
      if (last.bodyAt !== hop.bodyAt) last = { bodyAt: hop.bodyAt, match: inBody(hop) };
      match = Math.max(match, last.match);
    }
    if (match !== Match.none) (match === Match.word ? words : parts).push(hop);
  }

  const asValue = words.length > 0;
  const kept = formatSize(log.limits.messageBytes).replace('.0', '');
  const notes = [
    unread > 0 && `The search ran out of time before the oldest ${counted(unread, 'hop')}.`,
    missed.large > 0 && `Too large to search in full: ${counted(missed.large)}. Only the first ${kept} are kept.`,
    missed.overwritten > 0 &&
      `The bodies of the oldest ${counted(missed.overwritten)} are no longer kept, so they were not searched.`,
    missed.encoded > 0 &&
      `The compressed, map or stream bodies of ${counted(missed.encoded)} were not searched in full.`,
  ].filter((note) => note !== false);
  return { hops: (asValue ? words : parts).reverse(), asValue, notes };
}

/** Makes a test of whether a hop's body has an id as a whole word. */
export function bodyMatcherFor(log: HopLog, id: string): (hop: HopRecord) => boolean {
  const inBytes = matcherFor([Buffer.from(id).toString('latin1')], 'a-z\\d', 'i');
  const bytesOf = (hop: HopRecord): string | undefined =>
    isCoreText(hop)
      ? Buffer.from(keptTextOf(log, hop)).toString('latin1')
      : log.bodyOf(hop)?.toString('latin1', hop.bodyType === 'text' ? 4 : 0);
  return (hop) => inBytes(bytesOf(hop) ?? '') === Match.word;
}

/** Artemis's client writes a text in UTF-16. */
function isCoreText({ bodyFormat, bodyType, compressed }: HopRecord): boolean {
  return bodyFormat === 'core' && bodyType === 'text' && !compressed;
}

function keptTextOf(log: HopLog, hop: HopRecord): string {
  const { bodyType, bodyFormat, compressed } = hop;
  return startOfText({ bodyType, bodyFormat, compressed, content: log.bodyOf(hop) ?? null });
}

/** `letters` are the characters that words are made of. A number after `-` or `.` continues a word. */
function matcherFor(spellings: string[], letters: string, flags: string): (value: string) => Match {
  const source = [...new Set(spellings)].map(escapeRegExp).join('|');
  const part = new RegExp(source, flags);
  const word = new RegExp(`(?<![${letters}])(?:${source})(?![${letters}]|[-.]\\d)`, flags);
  return (value) => (value === '' || !part.test(value) ? Match.none : word.test(value) ? Match.word : Match.part);
}

/** Undefined for a body that is damaged. */
function decodedBodyOf(log: HopLog, hop: HopRecord): string | undefined {
  try {
    const { bodyType, bodyFormat, compressed } = hop;
    const body = decodeBody({ bodyType, bodyFormat, compressed, content: log.bodyOf(hop)! });
    if (body.type === 'map') return formatValue({ type: 'map', value: body.entries });
    if (body.type === 'stream') return formatValue({ type: 'list', value: body.values });
    if (body.type === 'text') return body.text ?? '';
    return body.type === 'none' ? '' : asBuffer(body.bytes).toString();
  } catch {
    return undefined;
  }
}
