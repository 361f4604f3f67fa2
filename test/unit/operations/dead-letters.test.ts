import { expect, test } from 'vitest';
import { DEAD_LETTER_QUEUE, queue } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { decodeProperties, encodeProperties } from '../../../src/jms/properties';
import { long, string } from '../../../src/jms/values';
import { asFirstSent } from '../../../src/operations/transfers';

test('a dead letter that ActiveMQ made persistent is retried as it was sent', () => {
  const properties = { originalExpiration: long(0), originalDeliveryMode: string('NON_PERSISTENT'), kept: string('x') };
  const fresh = asFirstSent(
    createMessage({
      destination: DEAD_LETTER_QUEUE,
      originalDestination: queue('orders'),
      persistent: true,
      properties: encodeProperties(new Map(Object.entries(properties))),
    }),
  );
  expect(fresh).toMatchObject({ destination: queue('orders'), persistent: false });
  expect([...decodeProperties(fresh).keys()]).toEqual(['kept']);
});
