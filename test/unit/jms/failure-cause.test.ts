import { expect, test } from 'vitest';
import { causePattern, condenseFailureCause } from '../../../src/jms/failure-cause';

const POISON =
  'java.lang.Throwable: Delivery[7] exceeds redelivery policy limit:RedeliveryPolicy {a = 1, b = 2}, cause:';

test.each([
  `${POISON}null`,
  'java.lang.Throwable: Dispatch[7] to ID:host-1-2:1:1:1 exceeds redelivery policy limit:RedeliveryPolicy {a = 1}',
  'java.lang.Throwable: listener dispatch[7] to ID:host-1-2:1:1:1 exceeds redelivery policy limit:RedeliveryPolicy {}',
])('a cause without an exception says so: %s', (cause) => {
  expect(condenseFailureCause(cause)).toMatch(/^No exception was sent \(gave up after 7 deliveries\)\. .*Spring's/);
});

test.each([
  ['java.io.IOException: no', 'java.io.IOException: no'],
  ['java.lang.RuntimeException: java.io.UncheckedIOException: java.io.IOException: no', 'java.io.IOException: no'],
  ["a.ListenerException: Method 'x' threw; nested exception is a.BadError: b", 'a.BadError: b'],
  ['a.OuterException: x\n\tat a.B.c(B.java:1)\nCaused by: a.InnerException\n\tat a.B.d(B.java:2)', 'a.InnerException'],
  ['java.lang.ClassNotFoundException: com.shop.Order', 'java.lang.ClassNotFoundException: com.shop.Order'],
])('the innermost exception comes first: %s', (thrown, shown) => {
  expect(condenseFailureCause(POISON + thrown)).toBe(`${shown} (gave up after 7 deliveries)`);
});

test('any other cause is shown as it is', () => {
  expect(condenseFailureCause('java.lang.Throwable: Message Expired. Expiration:1')).toBe(
    'Message Expired. Expiration:1',
  );
});

test.each([
  ['order 7 costs -1,200.50', 'order ORD-12345 costs 3'],
  ['no user 3f2b8c1e-aaaa-4bbb-8ccc-0123456789ab', 'no user abcdefab-1111-4bbb-8ccc-abcdefabcdef'],
  ['late at 2027-01-02T06:00:00.123Z: [1, 2, 3]', 'late at 2027-11-12T16:30:00+01:00: [4]'],
])('causes that differ only in ids and numbers fall together: %s', (one, other) => {
  expect(causePattern(one)).toBe(causePattern(other));
});

test.each([
  ['a.S3Exception: 1', 'a.Ec2Exception: 1'],
  ['http://payments:8080/a is down', 'http://shipping:8080/a is down'],
])('other causes stay apart: %s', (one, other) => {
  expect(causePattern(one)).not.toBe(causePattern(other));
});
