// The files that `commands.ts` sends.
import { randomBytes } from 'node:crypto';

const MIB = 2 ** 20;
const SIZE = 20 * MIB;

const repeated = (count: number, part: (n: number) => string, separator = ''): string =>
  Array.from({ length: count }, (_, n) => part(n)).join(separator);
const block = (text: string): string => `|-\n  ${text.replace(/\n/g, '\n  ')}\n`;
const filled = (unit: string): string => unit.repeat(SIZE / Buffer.byteLength(unit));

export const SMALL_BODIES = {
  Text: (n: number) => `text: Order ${n} ${'is on its way to you, '.repeat(46)}today\n`,
  JSON(n: number) {
    const lines = Array.from({ length: 13 }, (_, line) => ({ sku: `A-${n + line}`, quantity: line, price: 12.5 }));
    return `text: ${block(JSON.stringify({ order: n, lines }, null, 2))}`;
  },
  Bytes() {
    const base64 = randomBytes(1024).toString('base64');
    return `bytesBase64: ${block(base64.replace(/.{100}/g, '$&\n'))}`;
  },
};

/** With an origin, they are dead letters. */
export function smallMessages(count: number, body: (n: number) => string, origin?: string): string {
  const start = origin
    ? `originalDestination: ${origin}\nproperties:\n  dlqDeliveryFailureCause: late\n`
    : 'properties:\n';
  const properties = (n: number): string =>
    `  region: EU\n  customer: '${n % 977}'\n  amount: ${n}.5\n  urgent: true\n  order: { long: ${n} }\n`;
  return repeated(count, (n) => `---\nto: orders\ncorrelationId: order-${n}\n${start}${properties(n)}${body(n)}`);
}

/** Writes a file, and returns its name. */
type Save = (name: string, content: string) => string;

const asText = (unit: string) => (save: Save) => save('file', `textFile: ${save('body', filled(unit))}\n`);
const dumpOf = (count: number, body: string): string =>
  JSON.stringify(
    Array.from({ length: count }, (_, n) => ({ type: 'TextMessage', body, intProperties: { n } })),
    null,
    2,
  );

export const LARGE_FILES: Record<string, (save: Save) => string> = {
  'Text of short lines': asText('a line\n'),
  '… with CRLF': asText('a line\r\n'),
  '… not ASCII': asText('a 行 é\n'),
  'One long line': asText(`it's: "quoted" `),
  'JSON, pasted': (save) => save('file', `text: [${filled('{"a": 1, "b": "c"}, ')}0]\n`),
  Bytes: (save) => save('file', `bytesBase64: ${randomBytes(SIZE).toString('base64')}\n`),
  '200,000 properties': (save) =>
    save('file', `properties:\n${repeated(200_000, (n) => `  p${n}: ${'v'.repeat(95)}\n`)}`),
  'A map of 1,000,000': (save) => save('file', `map:\n${repeated(1_000_000, (n) => `  key${n}: v${n}\n`)}`),
  'A stream of 1,000,000': (save) =>
    save('file', `stream: [${repeated(1_000_000, (n) => `value number ${n}`, ', ')}]\n`),
  'A dump of "a": one text': (save) => save('file', dumpOf(1, filled('a line\n'))),
  '… 20,000 messages': (save) => save('file', dumpOf(20_000, 'x'.repeat(1024))),
  'A JMSToolBox template': (save) =>
    save(
      'file',
      `<jtbMessageTemplate><jtbMessageType>TEXT</jtbMessageType><payloadText>${filled('a line\n')}</payloadText></jtbMessageTemplate>`,
    ),
};

/** Each file's content, and the words that its refusal must have. */
export const PAST_LIMITS: Record<string, [() => string, RegExp]> = {
  'A stream of 1,000,001': [() => `stream:\n${'  - 1\n'.repeat(1_000_001)}`, /1,000,000 entries/],
  'A stream of 20,000,000': [() => `stream: [${'1,'.repeat(20_000_000)}]\n`, /1,000,000 entries/],
  'A map of 3,000,000': [() => `map:\n${repeated(3_000_000, (n) => `  k${n}: 1\n`)}`, /1,000,000 entries/],
  '200,000 [': [() => '['.repeat(200_000), /100 deep/],
  '20,000,000 [ in a stream': [() => `stream: ${'['.repeat(20_000_000)}`, /100 deep/],
  '200,000 XML elements in one another': [() => '<a>'.repeat(200_000), /100 deep/],
  'A text of 101 MiB': [() => `text: ${block('a line\n'.repeat((101 * MIB) / 7))}`, /100 MiB/],
  'Bytes of 101 MiB in hex': [() => `bytes: ${'ff'.repeat(101 * MIB)}\n`, /100 MiB/],
  'A text of 290 MiB': [() => `text: |\n${'  a line of text\n'.repeat((290 * MIB) / 17)}`, /100 MiB/],
  'Placeholders that fill 200 MiB': [() => `text: ${'${uuid}'.repeat((40 * MIB) / 7)}\n`, /100 MiB/],
  'A message of 301 MiB': [() => `text: ${'x'.repeat(301 * MIB)}\n`, /300 MiB/],
};
