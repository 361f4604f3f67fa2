import { ByteReader } from '../bytes';

// The classes of java.time are all serialized as java.time.Ser: one byte for the class, then its fields.

const two = (value: number): string => String(value).padStart(2, '0');
const fraction = (nanos: number): string => `.${String(nanos).padStart(9, '0')}`.replace(/\.?(000)*$/, '');

const year = (reader: ByteReader): string => String(reader.int()).padStart(4, '0');
const date = (reader: ByteReader): string => `${year(reader)}-${two(reader.byte())}-${two(reader.byte())}`;
const dateTime = (reader: ByteReader): string => `${date(reader)}T${time(reader)}`;

/** The last of hour, minute and second that is written is inverted, if all after it are zero. */
function time(reader: ByteReader): string {
  const parts: number[] = [];
  while (parts.length < 3) {
    const part = reader.byte();
    parts.push(part < 0 ? ~part : part);
    if (part < 0) return [...parts, 0].slice(0, Math.max(2, parts.length)).map(two).join(':');
  }
  return parts.map(two).join(':') + fraction(reader.int());
}

function offset(reader: ByteReader): string {
  const quarters = reader.byte();
  const seconds = quarters === 127 ? reader.int() : quarters * 900;
  if (seconds === 0) return 'Z';
  const clock = new Date(Math.abs(seconds) * 1000).toISOString().slice(11, seconds % 60 ? 19 : 16);
  return (seconds < 0 ? '-' : '+') + clock;
}

function instant(reader: ByteReader): string {
  return new Date(Number(reader.long()) * 1000).toISOString().replace('.000', fraction(reader.int()));
}

function duration(reader: ByteReader): string {
  const nanos = BigInt(reader.long()) * 1_000_000_000n + BigInt(reader.int());
  const size = nanos < 0 ? -nanos : nanos;
  return `PT${nanos < 0 ? '-' : ''}${size / 1_000_000_000n}${fraction(Number(size % 1_000_000_000n))}S`;
}

function zoned(reader: ByteReader): string {
  const start = dateTime(reader) + offset(reader);
  return reader.byte() === ZONE_REGION ? `${start}[${reader.shortUtf()}]` : start;
}

const ZONE_REGION = 7;
const CLASSES: Record<number, [name: string, read: (reader: ByteReader) => string]> = {
  1: ['Duration', duration],
  2: ['Instant', instant],
  3: ['LocalDate', date],
  4: ['LocalTime', time],
  5: ['LocalDateTime', dateTime],
  6: ['ZonedDateTime', zoned],
  [ZONE_REGION]: ['ZoneId', (reader) => reader.shortUtf()],
  8: ['ZoneOffset', offset],
  9: ['OffsetTime', (reader) => time(reader) + offset(reader)],
  10: ['OffsetDateTime', (reader) => dateTime(reader) + offset(reader)],
  11: ['Year', year],
  12: ['YearMonth', (reader) => `${year(reader)}-${two(reader.byte())}`],
  13: ['MonthDay', (reader) => `--${two(reader.byte())}-${two(reader.byte())}`],
  14: ['Period', (reader) => `P${reader.int()}Y${reader.int()}M${reader.int()}D`],
};

export function readTime(data: Uint8Array): { type: string; text: string } | undefined {
  const reader = new ByteReader(data);
  const known = CLASSES[reader.byte()];
  return known && { type: `java.time.${known[0]}`, text: known[1](reader) };
}
