import { PassThrough } from 'node:stream';
import { afterEach, expect, test, vi } from 'vitest';
import { detect } from '../../../src/broker/servers/detect.ts';

const machine = vi.hoisted(() => ({ idleShare: 0 }));
vi.mock('node:os', () => ({ cpus: () => [{ times: { idle: Date.now() * machine.idleShare } }] }));
afterEach(() => vi.useRealTimers());

test.each([
  ['127.0.0.1', 0.9, 750],
  ['127.0.0.1', 0.1, 2000],
  ['192.0.2.1', 0.9, 2000],
])('a silent peer at %s, with a processor that is %f idle, is greeted after %i ms', (remoteAddress, idleShare, ms) => {
  vi.useFakeTimers();
  machine.idleShare = idleShare;
  const serve = vi.fn();
  detect(Object.assign(new PassThrough(), { remoteAddress }), ['OpenWire', 'Core'], serve);
  vi.advanceTimersByTime(ms - 10);
  expect(serve).not.toHaveBeenCalled();
  vi.advanceTimersByTime(20);
  expect(serve.mock.calls).toEqual([['OpenWire']]);
});
