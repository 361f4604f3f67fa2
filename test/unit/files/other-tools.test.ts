import { describe, expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination';
import { boolean, int, long, string } from '../../../src/jms/values';
import { readSaved } from './reading';

// Written by Java 17's ObjectOutputStream: a HashMap of a Long, a String and a Date; and a Short.
const JAVA_MAP =
  'rO0ABXNyABFqYXZhLnV0aWwuSGFzaE1hcAUH2sHDFmDRAwACRgAKbG9hZEZhY3RvckkACXRocmVzaG9sZHhwP0AAAAAAAAx3CAAAABAAAAADdAABc3QAAXh0AAFkc3IADmphdmEudXRpbC5EYXRlaGqBAUtZdBkDAAB4cHcIAAAAAAAAAAB4dAABbnNyAA5qYXZhLmxhbmcuTG9uZzuL5JDMjyPfAgABSgAFdmFsdWV4cgAQamF2YS5sYW5nLk51bWJlcoaslR0LlOCLAgAAeHAAIAAAAAAAAXg=';
const JAVA_SHORT =
  'rO0ABXNyAA9qYXZhLmxhbmcuU2hvcnRoTTcTNGDaUgIAAVMABXZhbHVleHIAEGphdmEubGFuZy5OdW1iZXKGrJUdC5TgiwIAAHhwAAU=';

const base64 = (text) => Buffer.from(text).toString('base64');

describe('a JMSToolBox template', () => {
  const template = (inside) =>
    readSaved(
      `<?xml version="1.0" encoding="UTF-8" standalone="yes"?><jtbMessageTemplate>${inside}</jtbMessageTemplate>`,
    );
  const ofType = (type, inside = '') => template(`<jtbMessageType>${type}</jtbMessageType>${inside}`);
  const property = (kind, name, value) =>
    `<jtbProperties><kind>${kind}</kind><name>${name}</name><value>${base64(value)}</value></jtbProperties>`;

  test('keeps headers, types and text', async () => {
    const { messages, problems } = await ofType(
      'TEXT',
      `<jmsType>a &amp; b&#x21;</jmsType><jmsCorrelationID>007</jmsCorrelationID>
      <deliveryMode>NON_PERSISTENT</deliveryMode><priority>7</priority><timeToLive>500</timeToLive>
      <deliveryDelay>0</deliveryDelay><replyToDestinationName>replies</replyToDestinationName>
      <payloadText>{##}${base64('订单\r\n')}</payloadText>
      ${property('LONG', 'id', '9007199254740993')}${property('BOOLEAN', 'b', 'true')}${property('STRING', 'JMSXGroupID', 'g')}`,
    );
    expect(problems).toEqual([]);
    expect(messages).toMatchObject([
      { type: 'a & b!', correlationId: '007', persistent: false, priority: 7, timeToLive: 500, groupId: 'g' },
    ]);
    expect(messages[0]).toMatchObject({ replyTo: queue('replies'), body: { text: '订单\r\n' } });
    expect(messages[0].properties).toEqual({ id: long(9007199254740993n), b: boolean(true) });
  });

  test.each([
    ['TEXT', '<payloadText><![CDATA[<a/>]]></payloadText>', { body: { text: '<a/>' } }, []],
    ['BYTES', '<payloadBytes>AP8=</payloadBytes>', { body: { bytes: Buffer.of(0, 255) } }, []],
    [
      'MESSAGE',
      '<properties><entry><key>n</key><value>1</value></entry></properties>',
      { properties: { n: string('1') } },
      [],
    ],
    [
      'MESSAGE',
      '<deliveryDelay>5</deliveryDelay>',
      { properties: { AMQ_SCHEDULED_DELAY: long(5) } },
      [/^note.*scheduler/],
    ],
    ['TEXT', '<payloadText>${currentDate}</payloadText>', { body: { text: '${currentDate}' } }, [/^loss.*currentDate/]],
    ['MESSAGE', '<novelty/>', { body: { type: 'none' } }, [/^loss.*novelty/]],
    [
      'MAP',
      `<payloadMap>${JAVA_MAP}</payloadMap>`,
      { body: { entries: new Map(Object.entries({ n: long(9007199254740993n), s: string('x') })) } },
      [/^loss.*"d" is a Java object/],
    ],
  ])('of type %s is sent, and what it loses is named (%#)', async (type, inside, message, problems) => {
    expect(await ofType(type, inside)).toMatchObject({
      messages: [message],
      problems: problems.map((it) => expect.stringMatching(it)),
    });
  });

  test('may start with a blank line, but has no DOCTYPE and only one root', async () => {
    const root = '<jtbMessageTemplate><jtbMessageType>MESSAGE</jtbMessageType></jtbMessageTemplate>';
    expect(await readSaved(`\r\n<?xml version="1.0"?>\r\n${root}`)).toMatchObject({ messages: [{}], problems: [] });
    for (const [text, problem] of [
      [`<!DOCTYPE a [<!ENTITY x "y">]>${root}`, /^error.*DOCTYPE/],
      [`${root}\n${root}`, /^error.*XML is damaged.*line 2/],
    ] as const) {
      expect(await readSaved(text)).toEqual({ messages: [], problems: [expect.stringMatching(problem)] });
    }
  });

  test.each([
    ['OBJECT', '<payloadObject>[B@1b6d3586</payloadObject>', /^loss.*OBJECT/],
    ['TEXT', '<payloadText>{##}Y2Fm6Q==</payloadText>', /^error.*not in UTF-8/],
    ['TEXT', '<payloadText><a>1</a></payloadText>', /^error.*takes text/],
    ['TEXT', '\n<payloadText>', /^error.*line 2/],
    ['TEXT', '<payloadText>&nbsp;</payloadText>', /^error.*XML is damaged.*&nbsp;/],
    ['TEXT', property('INT', 'n', 'x'), /^error.*An int is/],
  ])('of type %s that cannot be sent says why (%#)', async (type, inside, problem) => {
    expect(await ofType(type, inside)).toEqual({ messages: [], problems: [expect.stringMatching(problem)] });
  });
});

describe('a dump of "a"', () => {
  test('keeps headers, types and bodies', async () => {
    const { messages, problems } = await readSaved(`\ufeff[
      { "JMSCorrelationID": "007", "JMSDeliveryMode": 1, "JMSExpiration": 0, "JMSMessageID": "ID:1", "JMSPriority": 9,
        "JMSRedelivered": false, "JMSTimestamp": 1500000000000, "JMSType": null, "type": "TextMessage", "body": "\${x}",
        "longProperties": { "id": 9007199254740993 }, "intProperties": { "n": 1 }, "doubleProperties": { "d": "NaN" },
        "boolProperties": { "b": true }, "objectProperties": { "o": "${JAVA_SHORT}" },
        "stringProperties": { "JMSXDeliveryCount": "1", "JMSXGroupID": "g" } },
      { "type": "BytesMessage", "body": "AP8=" },
      { "type": "ObjectMessage", "body": "${JAVA_MAP}" }
    ]`);
    expect(problems).toEqual([expect.stringMatching(/^note.*JMSMessageID/)]);
    expect(messages).toMatchObject([
      { correlationId: '007', persistent: false, priority: 9, timestamp: 1.5e12, groupId: 'g', body: { text: '${x}' } },
      { body: { type: 'bytes', bytes: Buffer.of(0, 255) } },
      { body: { type: 'object', bytes: Buffer.from(JAVA_MAP, 'base64') } },
    ]);
    expect(messages[0].properties).toEqual({
      id: long(9007199254740993n),
      n: int(1),
      d: { type: 'double', value: NaN },
      b: boolean(true),
      o: { type: 'short', value: 5 },
    });
  });

  test.each([
    ['[{ "type": "", "body": "" }]', /^loss: Message 1: .*map and stream/],
    ['[{ "id": 1 }]', /^error: Message 1: .*no dump/],
    ['[{ "type": "TextMessage", "intProperties": { "n": 1.5 } }]', /^error: Message 1: An int is/],
    ['[{ "type": "TextMessage"', /^error.*not valid JSON/],
  ])('%s is not sent', async (text, problem) => {
    expect(await readSaved(text)).toEqual({
      messages: [],
      problems: expect.arrayContaining([expect.stringMatching(problem)]),
    });
  });
});
