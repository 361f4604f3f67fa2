import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isIndexed } from '../../../src/project/links/files.ts';
import { warningsFor } from '../../../src/project/links/warnings.ts';
import { type Files, indexOf, pathOf, SPRING, textOf } from './links-support.ts';

test('after any edits, the index is as one that is made afresh', () => {
  const factory = (isTopic: boolean) => `${SPRING} class Config { @Bean JmsListenerContainerFactory<?> f() {
    var f = new DefaultJmsListenerContainerFactory(); f.setPubSubDomain(${isTopic}); return f; } }`;
  const versions: Record<string, string[]> = {
    'Names.java': [
      'class Names { static final String A = "a"; }',
      '\nclass Names { static final String A = "#{a}"; }',
      'class Other {}',
    ],
    'application.properties': [
      'a=one',
      'a=two\nspring.jms.pub-sub-domain=true',
      'spring.config.import=more.properties',
    ],
    'more.properties': ['a=more', 'b=none'],
    'Config.java': [factory(true), factory(false), 'class Config {}'],
    'Listener.java': [
      'class Listener { @JmsListener(destination = Names.A, containerFactory = "f") void a() {} }',
      'class Listener {}',
    ],
    'Sender.java': ['', '\n'].map(
      (start) => `${start}class Sender { JmsTemplate jms; void send(String name) { jms.convertAndSend(name, x); } }`,
    ),
    'User.java': [
      'class User { void a(Sender s) { s.send(Names.A); } }',
      '\nclass User { void a(Sender s) { s.send("b"); } }',
      'class User {}',
    ],
  };
  const edit = fc.tuple(fc.constantFrom(...Object.keys(versions)), fc.nat(3));
  fc.assert(
    fc.property(fc.array(edit, { minLength: 15, maxLength: 30 }), (edits) => {
      const files: Files = {};
      const index = indexOf({});
      for (const [name, version] of edits) {
        const text = versions[name][version];
        if (text === undefined) {
          delete files[name];
          index.remove(pathOf(name));
        } else index.set(pathOf(name), textOf((files[name] = text)));
        expect(index.places()).toEqual(indexOf(files).places());
      }
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("an edit leaves other files' places alone", () => {
  const index = indexOf({ 'A.java': 'class A { @JmsListener(destination = "a") void a() {} }' });
  const before = index.placesIn(pathOf('A.java'));
  index.set(pathOf('B.java'), 'class B { @JmsListener(destination = "b") void b() {} }');
  expect(index.places()).toHaveLength(2);
  expect(index.placesIn(pathOf('A.java'))).toBe(before);
});

test('a file that cannot be read is named, and costs no other', () => {
  const index = indexOf({
    'A.java': 'class A { @JmsListener(destination = "a") void a() {} }',
    'Huge.java': `// jms\n${' '.repeat(1_000_000)}`,
    'Calls.kt': `// jms\n${'a()\n'.repeat(10_001)}`,
    'Cut.kt': 'val jms = "${',
    'Deep.kt': `val jms = ${'('.repeat(100_000)}`,
    'broken.xml': '<beans>\n<jms:listener></beans>',
  });
  expect(index.places()).toHaveLength(1);
  expect(index.skipped().map(({ reason }) => reason)).toEqual([
    'It has so many calls that it is taken to be generated.',
    'It is nested too deeply.',
    'It is larger than 1 MB.',
    'Line 2 is not well-formed XML.',
  ]);
  index.remove('src/main');
  expect([index.places(), index.skipped()]).toEqual([[], []]);
});

test.each([
  ['a/target/classes/context.xml', false],
  ['src/billing/target/classes/context.xml', false],
  ['build/generated/A.java', false],
  ['node_modules/a/A.java', false],
  ['.git/A.java', false],
  ['src/main/java/shop/adapter/out/A.java', true],
  ['README.md', false],
])('%s is indexed: %s', (file, expected) => expect(isIndexed(file)).toBe(expected));

test.each([
  ['@JmsListener(destination = "‹or|d›") void a() {}', 'listens'],
  ['@JmsListener(destination = "‹|›") void a() {}', 'listens'],
  ['@JmsListener(destination = "a, ‹b|›?x=1") void a() {}', 'listens'],
  ['void a() { jms.convertAndSend("‹|›") }', 'sends'],
  ['void a(Session s) { s.createConsumer(s.createQueue("‹|›")); }', 'listens'],
  ['void camel() { from("jms:queue:‹o|›?a=b"); }', 'listens'],
  ['@JmsListener(destination = "a", selector = "|") void a() {}', undefined],
  ['@JmsListener(destination = "#{a|}") void a() {}', undefined],
  ['void a() { jms.convertAndSend("a", "|"); }', undefined],
  ['void a() { kafka.send("|", x); }', undefined],
])('a name is completed in %s', (marked, role) => {
  const whole = `${SPRING} class A { JmsTemplate jms; ${marked} }`;
  const columnOf = (mark: string) => whole.slice(0, whole.indexOf(mark)).replace(/[‹|›]/g, '').length + 1;
  const index = indexOf({ 'A.java': whole.replace(/[‹|›]/g, '') });
  const range = { start: { line: 1, column: columnOf('‹') }, end: { line: 1, column: columnOf('›') } };
  expect(index.nameSlotAt(pathOf('A.java'), { line: 1, column: columnOf('|') })).toEqual(
    role && { range, role, kind: 'queue' },
  );
});

describe('a test message', () => {
  const classes = {
    'Order.java': `package shop; class Order extends Base implements Serializable {
      static final long serialVersionUID = 1; @JsonProperty("order_id") UUID id; @JsonIgnore String secret;
      List<Line> lines; Status status; Order parent; Map<String, List<String>> tags; LocalDate day; boolean paid;
      record Line(String sku, int[] counts) {} enum Status { NEW, PAID } }
      class Base { BigDecimal total; }`,
    'Note.kt':
      'package shop\ndata class Note(val text: String?, val count: Int = 1) { companion object { val X = 1 } }',
  };
  const converter = (more = '') => ({
    'Config.java': `package shop; ${SPRING} class Config { @Bean MessageConverter converter() {
      var converter = new MappingJackson2MessageConverter(); converter.setTypeIdPropertyName("_type"); ${more} return converter; } }`,
  });
  function messageFor(parameter: string, more: Files = {}) {
    const index = indexOf({
      ...classes,
      ...more,
      'A.java': `package shop; class A { @JmsListener(destination = "a") void a(${parameter}) {} }`,
    });
    const { json, ...rest } = index.testMessageFor(index.places()[0]);
    return { ...rest, body: json && JSON.parse(json) };
  }

  test("has the fields of the parameter's class, and the converter's type property", () => {
    expect(messageFor('@Header("a") String a, Order order', converter())).toEqual({
      bodyType: 'text',
      typeProperty: { name: '_type', value: 'shop.Order' },
      body: {
        total: 0,
        order_id: '00000000-0000-0000-0000-000000000000',
        lines: [{ sku: '', counts: [0] }],
        status: 'NEW',
        parent: null,
        tags: {},
        day: '2000-01-01',
        paid: false,
      },
    });
  });

  test('uses the id that the converter maps to the class', () => {
    const mapping = 'converter.setTypeIdMappings(Map.of("order", Order.class, "note", Note.class));';
    expect(messageFor('Message<Note> note', converter(mapping))).toEqual({
      bodyType: 'text',
      typeProperty: { name: '_type', value: 'note' },
      body: { text: '', count: 0 },
    });
  });

  test.each([
    ['String text', 'text'],
    ['byte[] bytes', 'bytes'],
    ['Map<String, Object> map', 'map'],
    ['Order order', 'object'],
  ])('without a converter, for %s it is of type %s', (parameter, bodyType) => {
    expect(messageFor(parameter)).toMatchObject({ bodyType });
  });
});

test("a stack frame's class is found", () => {
  const index = indexOf({
    'a/Order.java': 'package a; class Order {}',
    'b/Order.java': 'package b; class Order {}',
    'b/tools.kt': 'package b\nfun run() {}',
  });
  expect(index.fileOfClass('b.Order$Line$1', 'Order.java')).toBe('b/Order.java');
  expect(index.fileOfClass('b.ToolsKt', 'tools.kt')).toBe('b/tools.kt');
  expect(index.fileOfClass('java.util.Order', 'Order.java')).toBeUndefined();
});

test('near misses and a queue that is a topic are warned of, and a name with one side is not', () => {
  const listeners = ['orders.created', 'prices', 'lonely', 'fine', 'shard.1'].map(
    (name) => `@JmsListener(destination = "${name}") void a() {}`,
  );
  const sends = ['orders.craeted', 'topic://prices', 'fine', 'shard.2'].map(
    (name) => `jms.convertAndSend("${name}", x);`,
  );
  const index = indexOf({
    'A.java': `class A { ${listeners.join('\n')} }`,
    'B.java': `class B { JmsTemplate jms; void b() { ${sends.join('\n')} } }`,
  });
  expect(warningsFor(index.placesIn(pathOf('A.java')), index.places()).map(({ text }) => text)).toEqual([
    'B.java:1 sends to "orders.craeted", which differs from "orders.created" only in one letter.',
    '"prices" is a queue here, but B.java:2 sends to a topic of that name.',
  ]);
});
