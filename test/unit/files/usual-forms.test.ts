import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { isJson, JsonExtent } from '../../../src/files/json-extent';
import { UnusualForm } from '../../../src/files/yaml/scanner';
import { DocumentSplitter, splitDocuments } from '../../../src/files/yaml/split';
import { readAnyForm } from '../../../src/files/yaml/syntax';
import { readUsualForms } from '../../../src/files/yaml/usual-forms';
import { anyText } from '../../support/arbitraries';

const SAMPLES = [
  "---\n# id\nto: q\npriority: 1 # low\nproperties:\n  zip: '0''1'\n  id: { long: 5 }\ntext: |-\n  {\n    1\n\n  }\n",
  'text: >\n  a\n  b\n\n   c\n  d\n\n\ntype: "x\\ty\\xe9"\n',
  'text: |2+\n   a\n  b\n\nmap:\n  a: >2-\n      a\n    b\n    c\n',
  "stream:\n- 1\n- a b\n  c\n- long: 5\n- list:\n    - |\n      x\n    -\n    - 'a\n      b'\nto: q\n",
  'stream: [1, a, {long: 5}, int: 4,\n  \'x\', "y",\n]\nto: q\n',
  '--- { to: b, text: {"a": [1]},\n properties: {"a":1, b: , c: d, e} } # short\n',
  'text: {\n  "a": [1,\n  2]\n}\ntype: !!str 5\n',
  "map:\n  ? 'k'\n  : v\n  m:\n    map:\n      x:\n        1\n      y: {list: [1]}\n",
  '%YAML 1.2\n---\n  to: a\n  text:\n    hello\n    you\n  # c\n  type:\n',
  "\t\nto: q\n \t\n\t# c\ntext: 'a'\n\t\n",
  '{\n\t"to": "q",\n\t"map": {\n\t\t"a": 1\n\t}\n}\n',
];
const SIGNS = [...' \n\t#:-?,[]{}\'"\\|>+1a!%\u00a0\u2028', '\n  ', ' #', ': ', '- ', 'a: b', '&a ', '*a', '!!str '];

/** A node as plain data. JSON under a key counts as its text, however it was read. */
function outline(node, source) {
  if (!node) return null;
  const typed = source.slice(node.start, node.end);
  if (/^[[{]/.test(typed) && isJson(typed)) return typed;
  if ('text' in node) return [node.kind, node.text, node.start, node.tag, node.kind === 'plain' && node.end];
  const parts = [...node.items].flatMap((item) => ('key' in item ? [item.key, item.value] : [item]));
  return [node.kind, node.flow, parts.map((part) => outline(part, source))];
}

function expectSameAsLibrary(source) {
  expect(outline(readUsualForms(source), source)).toEqual(outline(readAnyForm(source), source));
}

test.each(SAMPLES)('%j is read as the library reads it', expectSameAsLibrary);

test('a line of a block that is indented with a tab is not dropped as a comment', () => {
  expect(() => readUsualForms('text: |\n  a\n\t# b\n')).toThrow(UnusualForm);
});

test('a text with slips in it is read as the library reads it, or left to the library', () => {
  const slip = fc.record({ at: fc.nat(), removed: fc.nat(2), added: fc.constantFrom('', ...SIGNS) });
  let compared = 0;
  const agrees = (sample, slips) => {
    const text = slips.reduce((text, { at, removed, added }) => {
      at %= text.length;
      return text.slice(0, at) + added + text.slice(at + removed);
    }, sample);
    // The library refuses some valid texts with a comment at the start of an inner line.
    if (/\n#/.test(text.slice(4))) return;
    for (const { source } of splitDocuments(text)) {
      try {
        expectSameAsLibrary(source);
        compared++;
      } catch (error) {
        if (!(error instanceof UnusualForm)) throw error;
      }
    }
  };
  fc.assert(fc.property(fc.constantFrom(...SAMPLES), fc.array(slip, { minLength: 1, maxLength: 3 }), agrees), {
    seed: 18,
    numRuns: 3000,
  });
  expect(compared).toBeGreaterThan(500);
});

test('text that another program has folded or quoted comes back', () => {
  const words = fc.array(fc.constantFrom('word', ' ', '  ', '\n', '\t', "'", '"', 'é', '#', ': '), { maxLength: 40 });
  const style = fc.constantFrom('PLAIN', 'BLOCK_FOLDED', 'BLOCK_LITERAL', 'QUOTE_SINGLE', 'QUOTE_DOUBLE');
  const agrees = (parts, defaultStringType) => {
    const options = { defaultStringType, defaultKeyType: 'PLAIN', lineWidth: 20, minContentWidth: 10 };
    expectSameAsLibrary(stringify({ map: { a: `a${parts.join('')}z`, b: 1 } }, options));
  };
  fc.assert(fc.property(words, style, agrees), { seed: 19, numRuns: 300 });
});

test('a text is split into the same documents wherever its chunks end', () => {
  const text = '\uFEFF# c\r\n---\r\na: 1\r\n\r\n--- # d\rb: |\n  ---\n...\n%YAML 1.2\n\uFEFF---\nc: 3\n---x: 4';
  const expected = [
    { index: 0, line: 0, lineCount: 4, source: '# c\n---\na: 1\n\n' },
    { index: 1, line: 4, lineCount: 3, source: '--- # d\nb: |\n  ---\n' },
    { index: 2, line: 8, lineCount: 4, source: '%YAML 1.2\n---\nc: 3\n---x: 4\n' },
  ];
  for (let size = 1; size <= text.length; size++) {
    const splitter = new DocumentSplitter();
    const chunks = text.match(new RegExp(`[^]{1,${size}}`, 'g'));
    expect([...chunks.flatMap((chunk) => [...splitter.push(chunk)]), ...splitter.end()]).toEqual(expected);
  }
});

test('the end of a JSON value is found wherever its chunks end', () => {
  const findsEnd = (texts, size) => {
    const json = JSON.stringify([{ a: ['\\', '"]', ...texts] }]);
    const extent = new JsonExtent();
    let [at, end] = [0, -1];
    for (; end < 0 && at < json.length; at += size) end = extent.endIn(`${json}]"`.slice(at, at + size), 0);
    expect([at - size + end, extent.deepest]).toEqual([json.length, 3]);
  };
  fc.assert(fc.property(fc.array(anyText), fc.integer({ min: 1, max: 5 }), findsEnd), { seed: 20 });
});
