import { expect, test } from 'vitest';
import { formatNumber } from '../../../src/jms/wording.ts';

test.each([0, 999, 1000, -999, -123_456, 1_234_567, 1234.5, 2 ** 53 - 1])(
  '%d is written as in US English',
  (number) => {
    expect(formatNumber(number)).toBe(number.toLocaleString('en-US'));
  },
);
