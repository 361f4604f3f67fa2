// What the debugger must say about each bug of examples/order-flow.
import type { FindingKind } from '../../src/jms/findings.ts';
import type { Bug } from './examples.ts';

/** How soon after the mistake its cause must be named. */
export const NAMED_WITHIN_MS = 15_000;

export interface PlantedBug {
  /** The line of the application's log by which the mistake has been made. */
  madeBy: RegExp;
  kind: FindingKind;
  title: RegExp;
  /** What the title and the first words must say, since the sidebar shows no more. */
  cause: RegExp[];
  /** What its advice must say. */
  change: RegExp;
}

export const PLANTED_BUGS: Record<Bug, PlantedBug> = {
  'ships-twice': {
    madeBy: /Charged order-1002/,
    kind: 'duplicate-send',
    title: /Sent twice/,
    cause: [/shipping/, /outside .*transaction/, /rollback/],
    change: /JmsTemplate/,
  },
  'misspelled-queue': {
    madeBy: /Charged order-1001/,
    kind: 'near-miss-name',
    title: /misspelled/,
    cause: [/shiping/, /shipping/],
    change: /same name/,
  },
  'virtual-topic-as-queue': {
    madeBy: /Charged order-1001/,
    kind: 'virtual-topic-name',
    title: /queue instead of the virtual topic/,
    cause: [/VirtualTopic\.Orders/],
    change: /pubSubDomain/,
  },
  'dotted-consumer-name': {
    madeBy: /Charged order-1001/,
    kind: 'virtual-topic-name',
    title: /Dot in the name/,
    cause: [/\bdot\b/i, /billing\.eu/],
    change: /Consumer\.billing-eu\.VirtualTopic\.Orders/,
  },
  'topic-concurrency': {
    madeBy: /Mailed order-1001/,
    kind: 'topic-concurrency',
    title: /delivered 3 times/,
    cause: [/tracking/, /concurrency of 3/],
    change: /concurrency to 1/,
  },
  'late-reply': {
    madeBy: /the stock did not answer/,
    kind: 'late-reply',
    title: /left before its reply/,
    cause: [/stock/, /left after/],
    change: /wait longer/,
  },
  'starved-poller': {
    madeBy: /Charged order-1005/,
    kind: 'prefetch-starvation',
    title: /starves/,
    cause: [/receipts/, /prefetch of 1,000/, /polls/],
    change: /queuePrefetch=1/,
  },
  'redelivery-delay': {
    madeBy: /Charged order-1005/,
    kind: 'blocked-by-redelivery',
    title: /redelivery delay/,
    cause: [/redelivery delay/, /shipping/],
    change: /nonBlockingRedelivery/,
  },
  'poison-message': {
    madeBy: /NullPointerException/,
    kind: 'dead-letter',
    title: /gave up/,
    cause: [/queue:\/\/orders/, /cause:null/],
    change: /\blog\b/,
  },
};
