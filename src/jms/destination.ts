import { JmsError } from './errors';

export type DestinationKind = 'queue' | 'topic' | 'temp-queue' | 'temp-topic';

export interface Destination {
  readonly kind: DestinationKind;
  readonly name: string;
}

export const queue = (name: string): Destination => ({ kind: 'queue', name });
export const topic = (name: string): Destination => ({ kind: 'topic', name });

export const DEAD_LETTER_QUEUE = queue('ActiveMQ.DLQ');
export const ADVISORY_PREFIX = 'ActiveMQ.Advisory.';

export const isTopic = ({ kind }: Destination): boolean => kind === 'topic' || kind === 'temp-topic';
export const isTemporary = ({ kind }: Destination): boolean => kind === 'temp-queue' || kind === 'temp-topic';
export const isAdvisory = ({ kind, name }: Destination): boolean =>
  kind === 'topic' && name.startsWith(ADVISORY_PREFIX);
export const isComposite = ({ name }: Destination): boolean => name.includes(',');
export const isWildcard = ({ name }: Destination): boolean => /(^|\.)[*>](\.|$)/.test(name);
export const sameDestination = (a: Destination, b: Destination): boolean => a.kind === b.kind && a.name === b.name;

/** Messages come in runs with one destination, and a text that is used again as a key need not be hashed again. */
let last = { kind: '', name: '', text: '' };

export function formatDestination({ kind, name }: Destination): string {
  if (name !== last.name || kind !== last.kind) last = { kind, name, text: `${kind}://${name}` };
  return last.text;
}

const PREFIX = /^(queue|topic|temp-queue|temp-topic):\/\//;

/** The prefixes that STOMP and Camel use, and mistyped ones. Read as a bare name, each would create a wrong queue. */
const OTHER_SPELLING = /^(?:\/|(?:activemq|jms):)?(queue|topic)(?:\s*:(?!\/\/)\s*\/*|\s+:\/\/|\/+)\s*(.+)$/i;

/** Reads what a person typed: `queue://orders`, `topic://prices`, or a bare name, which is a queue. */
export function parseDestination(text: string): Destination {
  const trimmed = text.trim();
  const [, meant, rest] = OTHER_SPELLING.exec(trimmed) ?? [];
  if (meant) {
    throw invalid(
      `Write "${trimmed}" as ${meant.toLowerCase()}://${rest}, or put queue:// before it if it is the whole name.`,
    );
  }
  const [prefix = '', scheme = 'queue'] = /^([a-z-]+):\/\//i.exec(trimmed) ?? [];
  if (prefix && !PREFIX.test(prefix.toLowerCase())) {
    throw invalid(`"${trimmed}" starts with ${prefix}, but a destination starts with queue:// or topic://.`);
  }
  const name = trimmed.slice(prefix.length).trim();
  if (!name) throw invalid('A destination needs a name, as in queue://orders.');
  return { kind: scheme.toLowerCase() as DestinationKind, name };
}

/** Refuses a name that a broker or client would read as several destinations, or as another one. */
export function checkSingleDestination(destination: Destination): void {
  const { name } = destination;
  if (isComposite(destination)) throw invalid(`"${name}" has a comma, which makes it a list of destinations.`);
  if (isWildcard(destination)) throw invalid(`"${name}" has a wildcard (* or >), so it is not one destination.`);
  if (name.includes('?')) throw invalid(`"${name}" has a question mark, where clients cut a name to read options.`);
}

/** The members of a composite such as `a,b,topic://c`. A member without a prefix has the composite's own kind. */
export function membersOf(destination: Destination): Destination[] {
  if (!isComposite(destination)) return [destination];
  const names = new Set(destination.name.split(',').map((name) => name.trim()));
  names.delete('');
  return [...names].map((name) => (PREFIX.test(name) ? parseDestination(name) : { kind: destination.kind, name }));
}

/** In `pattern`, `*` stands for one dot-separated part, and `>` for the rest, even if that is nothing. */
export function matchesWildcard(pattern: Destination, destination: Destination): boolean {
  if (pattern.kind !== destination.kind) return false;
  if (!pattern.name.includes('*') && !pattern.name.includes('>')) return pattern.name === destination.name;
  const wanted = pattern.name.split('.');
  const parts = destination.name.split('.');
  for (const [index, part] of wanted.entries()) {
    if (part === '>') return true;
    if (index >= parts.length || (part !== '*' && part !== parts[index])) return false;
  }
  return wanted.length === parts.length;
}

export const isAddressWildcard = (destination: Destination): boolean =>
  /(^|\.)[*#>](\.|$)/.test(destination.name) && !isComposite(destination) && !isTemporary(destination);

/** Artemis's wildcards: `*` stands for one dot-separated word, and `#` or `>` for any number of them, anywhere. */
export function matchesAddress(pattern: Destination, destination: Destination): boolean {
  if (pattern.kind !== destination.kind || isAdvisory(destination)) return false;
  const [wanted, words] = [pattern.name.split('.'), destination.name.split('.')];
  const isAnyNumber = (word: string | undefined): boolean => word === '#' || word === '>';
  /** Where to go on after a mismatch: behind the last `#`, which then takes one more word. */
  let retry: { at: number; word: number } | undefined;
  let at = 0;
  for (let word = 0; word < words.length;) {
    if (isAnyNumber(wanted[at])) retry = { at: ++at, word };
    else if (wanted[at] === '*' || wanted[at] === words[word]) [at, word] = [at + 1, word + 1];
    else if (retry) [at, word] = [retry.at, ++retry.word];
    else return false;
  }
  return wanted.slice(at).every(isAnyNumber);
}

function invalid(message: string): JmsError {
  return new JmsError('InvalidDestinationException', message);
}
