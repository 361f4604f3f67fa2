import { expect, test } from 'vitest';
import { compileTemplate } from '../../../src/debugger/stubs/template.ts';
import { encodeBody } from '../../../src/jms/body.ts';
import { queue } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { Placeholders } from '../../../src/jms/placeholders.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';
import { int, string } from '../../../src/jms/values.ts';

const BODY = '{"id": 12345678901234567890, "name": "a \\"b\\" <c> ${uuid}", "lines": [{"sku": "7"}]}';
const request = createMessage({
  destination: queue('ask'),
  correlationId: 'c1',
  properties: encodeProperties(new Map(Object.entries({ region: string('EU'), 'a.b': int(3) }))),
  ...encodeBody({ type: 'text', text: BODY }),
});
const fill = (template: string) => compileTemplate(template)(request, new Placeholders().next());

test.for([
  ['{"ok": true}', '{"ok": true}'],
  ['${body name}', 'a "b" <c> ${uuid}'],
  ['[INFO] ${body name}', '[INFO] a "b" <c> ${uuid}'],
  ['{"a": "\\" ${body name}"}', '{"a": "\\" a \\"b\\" <c> ${uuid}"}'],
  ['{"id": ${body id}, "sku": ${body lines[0].sku}}', '{"id": 12345678901234567890, "sku": "7"}'],
  ['{"lines": ${body $.lines}, "all": ${body}}', `{"lines": [{"sku":"7"}], "all": ${BODY}}`],
  ['<name>${body name}</name>', '<name>a &#34;b&#34; &#60;c&#62; ${uuid}</name>'],
  ['[${property region}, ${property a.b}, ${header JMSCorrelationID}, ${counter 5}]', '["EU", 3, "c1", 5]'],
  ['$${body}', '${body}'],
])('%s', ([template, reply]) => expect(fill(template!)).toBe(reply));

test.for(['${nope}', '${body', '${body.id}', '${property}', '${header Nope}', '${random 1}'])('%s is refused', (text) =>
  expect(() => compileTemplate(text)).toThrow(JSON.stringify(text)),
);

test.for(['${body nope}', '${body constructor}', '${body id.rawJSON}', '${property nope}', '${header JMSType}'])(
  '%s fails for a request that lacks it',
  (text) => expect(() => fill(text)).toThrow('The request has nothing for'),
);
