import fc from 'fast-check';

const typed = (type, values) => values.map((value) => ({ type, value }));

/** Any Java string, with weight on what YAML, placeholders and line ends could change. */
export const anyText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({
    unit: fc.constantFrom(
      ...['\n', '\n', '\r', '\t', ' ', ' ', '\0', '\x85', '\u2028', '\ufeff', '\ud800', '\x7f', '\uffff', '😀', 'a'],
      ...['---', '...', '#', ': ', '- ', '"', "'", '\\', '%', '|', '$', '${', '${uuid}', '{{uuid}}', '}', '*a', '!'],
    ),
  }),
  fc.constantFrom('007', 'no', 'true', 'null', '~', '1e3', '0x1f', '1.0', '.inf', '<<', '__proto__', '2020-01-01'),
);

/** A value of any of the eight types that a JMS property can have. */
export const propertyValue = fc.oneof(
  typed('string', anyText),
  typed('boolean', fc.boolean()),
  typed('byte', fc.integer({ min: -128, max: 127 })),
  typed('short', fc.integer({ min: -32768, max: 32767 })),
  typed('int', fc.integer()),
  typed('long', fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })),
  typed('float', fc.float()),
  typed('double', fc.double()),
);
