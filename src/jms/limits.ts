import { formatNumber } from './wording';

export const MiB = 1024 * 1024;

/** The limits of all our parsers. Input beyond a limit is refused before memory is allocated for it. */
export const limits = {
  /** One OpenWire or STOMP frame; ActiveMQ's traditional maximum. */
  frameBytes: 100 * MiB,
  /** A compressed body once inflated. */
  inflatedBytes: 100 * MiB,
  /** Maps, lists and commands inside one another, and parentheses in a selector. */
  nesting: 100,
  /** Entries in one body or set of properties, nested ones included. Each costs far more in memory than on the wire. */
  entries: 1_000_000,
  /** OpenWire writes a string's length in 16 bits, which bounds names, headers and selectors. */
  stringBytes: 65_535,
} as const;

/** How a message that a user wrote is refused, whichever way it came in. */
export const PAST_LIMIT = {
  frameBytes: `The message is over ${limits.frameBytes / MiB} MiB.`,
  nesting: `Maps and lists are nested more than ${limits.nesting} deep.`,
  entries: `A body or the properties may have at most ${formatNumber(limits.entries)} entries, nested ones included.`,
} as const;
