import { outlivingConsumers } from '../waiting/consumer-findings';
import { idleConsumers } from '../waiting/idle-consumers';
import { blockedByRedelivery, silentConsumers, unacknowledgedLimit } from './consumers';
import type { Context } from './context';
import type { Detector } from './findings';

export const waitingDetectors: ((context: Context) => Detector)[] = [
  silentConsumers,
  unacknowledgedLimit,
  blockedByRedelivery,
  idleConsumers,
].map((create) => (context) => outlivingConsumers(context, create(context)));
