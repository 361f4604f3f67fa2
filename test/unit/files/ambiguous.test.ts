import { expect, test } from 'vitest';
import { parseMessageFile, replaceMessage } from '../../../src/files';
import { read } from './reading';

test.each([
  'text: Order # 5 is late',
  'text: Order    #5',
  'text: Order\t# 5',
  'text: Order ## 5',
  'text: Press #',
  'text: 5 # 6',
  'text: # 5 is late',
  'text: # 5 is\n  late',
  'text: Dear customer,\n\n  # 5 is late\nto: a',
  'text:\n  # Heading',
  'text: !!str Order # 5',
  'bytesText: Order # 5',
  ...['correlationId', 'type', 'groupId', 'userId'].map((key) => `${key}: Order # 5`),
  'properties:\n  note: Order # 5',
  'properties:\n  note: # 5',
  'properties:\n  note:\n    string: Order # 5',
  'map:\n  note: Order\n    # 5',
  'stream:\n  - Order # 5',
  'map:\n  notes:\n    list:\n      - Order # 5',
])('a # that may be part of the text is refused: %j', async (text) => {
  expect(await read(text)).toEqual({ messages: [], problems: [expect.stringMatching(/as a comment.*in quotes/)] });
});

test('a comment that cannot be part of a value changes nothing', async () => {
  const commented = `# JMS Workbench message file, format version 1
--- # c
# ID:host-1:1:1:1:1
version: 1 # c
to: queue://orders # c
replyTo: answers # c
deliveryMode: non-persistent # c
priority: 9 # c
timeToLive: 5m # c
copies: 2 # c
type: 'Order # 5' # c
correlationId: a#b
# c
groupId:
# c
properties: # c
  # c
  region: EU
  # c
  amount: 12 # c
  rate: 1.5 # c
  n: \${counter} # c
  paid: true # c
  none: null # c
  id: { long: 5 } # c
  name: "x" # c
text: |- # c
  Order # 5 is late
---
text: {"a": "# 5"} # c
---
bytes: 00 ff # c
---
stream: # c
  # c
  - a
  # c
  - 1 # c
---
text: last
# c
---
# This export is incomplete.
`;
  const result = await read(commented);
  expect(result.problems).toEqual([]);
  expect(result.messages).toHaveLength(6);
  expect(result.messages[0]).toMatchObject({ type: 'Order # 5', body: { text: 'Order # 5 is late' } });
  expect(result).toEqual(await read(commented.replace(/ *# c$/gm, '')));
});

test('saving moves a comment above a value that becomes unquoted text, and changes nothing else', () => {
  const before = "To:   orders\ntype: 'a' # kind\ntext:   x\n";
  const { fields } = parseMessageFile(before)[0];
  const after = replaceMessage(before, 0, { ...fields, headers: { ...fields.headers, type: 'b' } });
  expect(after).toBe('To:   orders\n# kind\ntype: b\ntext:   x\n');
});

test.each(['properties: { note: Hello, world }', 'map: { price: 1,5 }', 'map: {a:1}'])(
  'a value that braces would cut short is refused: %s',
  async (text) => expect((await read(text)).problems).toEqual([expect.stringMatching(/has no value.*in quotes/)]),
);

const picked = (list) => read(`copies: 60\ntext: |-\n  \${pick ${list}}`);

test.each([
  ['"New York" London', ['New York', 'London']],
  [`'New  York' "Rome" ""`, ['New  York', 'Rome', '']],
  [`"Doe, J" '"x"'`, ['Doe, J', '"x"']],
  [`O'Brien D'Arcy 5" 1,5`, ["O'Brien", "D'Arcy", '5"', '1,5']],
])('${pick %s}', async (list, choices) => {
  expect(new Set((await picked(list)).messages.map(({ body }) => body.text))).toEqual(new Set(choices));
});

test.each([
  ['"New York London', /pair of plain quotes/],
  ['“New York” London', /pair of plain quotes/],
  ['\\"New York\\" London', /pair of plain quotes/],
  ...['city="New York" London', '«New York» London', '`New York` London'].map((list) => [list, /pair of plain quotes/]),
  ['"EU" "US"', /around the placeholder/],
  ...['EU, US', 'EU,US', 'EU | US', 'EU|US', '"New York", London'].map((list) => [list, /by spaces alone/]),
])('${pick %s} is refused', async (list, cause) => {
  expect(await picked(list)).toEqual({ messages: [], problems: [expect.stringMatching(cause)] });
});
