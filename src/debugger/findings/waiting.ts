import { neverAcknowledges, prefetchStarvation, unacknowledgedLimit } from './consumers';
import type { Context } from './context';
import type { Detector } from './findings';

export const waitingDetectors: ((context: Context) => Detector)[] = [
  neverAcknowledges,
  unacknowledgedLimit,
  prefetchStarvation,
];
