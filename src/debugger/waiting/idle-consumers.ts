import type {
  BacklogId,
  BacklogSnapshot,
  ConsumerInfo,
  ConsumerSnapshot,
  DeliveryInfo,
  DispatchDecision,
  DispatchState,
} from '../../jms/broker-state';
import { SLICE_MS } from '../../jms/clock';
import { formatMessageId } from '../../jms/message';
import { counted, formatNumber } from '../../jms/wording';
import { consumesMessages, type Context, PATIENCE_MS } from '../findings/context';
import { nameOf } from '../words';
import type { ConsumerCandidate, ConsumerDetector } from './consumer-findings';
import { wantedBehindPage } from './page';
import { capitalized, isCore, isStomp, lowerPrefetch, mayAcknowledgeLazily } from './rules';

const STARVED_MS = 5000;
const SAMPLE = 20;
/** A queue's polls are examined no more often than this. */
const POLL_CHECK_MS = 1000;

/** A consumer that opened while another's prefetch buffer held a message that it could have had. */
interface Poll {
  poller: ConsumerInfo;
  missed: DeliveryInfo;
}

interface Polls {
  checkedAt: number;
  open?: Poll | undefined;
  /** The last poll that closed with nothing. */
  empty?: Poll | undefined;
}

/** Finds messages that wait in a queue while one of its consumers is idle, and names the dispatcher's rule for that. */
export function idleConsumers({ inspect, clock, findings, whyWaiting, isStopped }: Context): ConsumerDetector {
  const { acknowledgements } = whyWaiting;
  const polls = new WeakMap<BacklogId, Polls>();
  /** After selectors have taken long, none is run for a while, since all clients wait meanwhile. */
  let noSamplesUntil = 0;
  /** Sampling thousands of queues takes several reviews. Each samples the suspects, and as many others as time allows. */
  let suspects = new Set<BacklogId>();
  let sampled = new WeakSet<BacklogId>();

  /** The first messages of the backlog, and the first of those that are not in flight. */
  const sampleOf = (backlog: BacklogId): DispatchState[] => {
    const states = new Map<number, DispatchState>();
    for (const messages of [inspect.messages(backlog), inspect.waiting(backlog)]) {
      let left = SAMPLE;
      for (const { key } of messages) {
        const started = clock.now();
        if (left-- === 0 || started < noSamplesUntil) break;
        if (!states.has(key)) states.set(key, inspect.dispatchState({ backlog, key })!);
        const took = clock.now() - started;
        if (took > SLICE_MS) noSamplesUntil = started + 20 * took;
      }
    }
    return [...states.values()];
  };

  /** The consumer in whose prefetch buffer this message must be, behind another. */
  const holderOf = ({ inFlight, decisions }: DispatchState): ConsumerSnapshot | undefined => {
    const holder = decisions.find(({ consumer }) => consumer.info === inFlight?.delivery.consumer)?.consumer;
    if (!holder || inFlight!.phase !== 'buffered' || holder.oldest === inFlight!.delivery) return undefined;
    // Where consumers acknowledge in batches, so many messages may be finished with.
    const batch = Math.max(...decisions.map(({ consumer }) => acknowledgements.largestBatch(consumer.info)));
    if (holder.buffered <= batch || mayAcknowledgeLazily(holder.info)) return undefined;
    // Until Artemis's client has acknowledged once, nothing tells whether it does so in batches.
    if (isCore(holder.info) && holder.acknowledged === 0) return undefined;
    // That has a finding of its own.
    return acknowledgements.pendingRedelivery(holder.info) ? undefined : holder;
  };

  const starvation = (
    state: DispatchState,
    holder: ConsumerSnapshot,
    victim: string,
    progress: string,
  ): ConsumerCandidate => ({
    id: `prefetch-starvation ${nameOf(state.inFlight!.delivery.backlog)}`,
    kind: 'prefetch-starvation',
    consumer: holder.info,
    title: 'One consumer starves another',
    happened: `${capitalized(whyWaiting.nameOf(holder.info))}${isCore(holder.info) ? '' : `, with a prefetch of ${formatNumber(holder.prefetch)},`} holds ${counted(holder.unacknowledged)} from ${nameOf(state.inFlight!.delivery.backlog)}, while ${victim}.`,
    change: lowerPrefetch(holder.info),
    messageId: formatMessageId(state.message.head.id),
    patienceMs: STARVED_MS,
    progress,
  });

  const starvedPoller = (backlog: BacklogId): ConsumerCandidate | undefined => {
    const { poller, missed } = polls.get(backlog)?.empty ?? {};
    const state = missed && inspect.dispatchState(missed);
    const holder = state && state.inFlight?.delivery === missed ? holderOf(state) : undefined;
    if (!holder) return undefined;
    const like = isStomp(poller!) ? '' : ', as JmsTemplate.receive() does,';
    const victim = `${whyWaiting.nameOf(poller!, holder.info)} that polls the queue${like} has come away with nothing`;
    return starvation(state!, holder, victim, holder.info.id);
  };

  /** Why this message does not go to this idle consumer, unless that is how the design is meant to work. */
  const diagnose = (
    backlog: BacklogId,
    state: DispatchState,
    idle: DispatchDecision,
  ): ConsumerCandidate | undefined => {
    const { inFlight, message, decisions, exclusive, allExclusive, groupOwner } = state;
    const { consumer, refusedBy } = idle;
    // With a window of 0, Artemis's client takes nothing until the application asks.
    if (isCore(consumer.info) && refusedBy === 'prefetch-full') return undefined;
    const holder = holderOf(state);
    if (inFlight && !holder) return undefined;
    const decisionOf = (info: ConsumerInfo | undefined): DispatchDecision | undefined =>
      decisions.find((each) => each.consumer.info === info);
    /** A consumer that keeps the message from the others is to blame only while it gets nothing done. */
    const waits = (cause: { text: string; change: string }, owner?: ConsumerSnapshot): ConsumerCandidate => ({
      id: `waits-beside-idle-consumer ${nameOf(backlog)}`,
      kind: 'waits-beside-idle-consumer',
      consumer: (owner ?? consumer).info,
      title: 'Message waits while a consumer is idle',
      happened: `A message has waited in ${nameOf(backlog)} for more than ${PATIENCE_MS / 1000} s while a consumer is idle. ${cause.text}${owner ? ' The latter has acknowledged nothing in that time.' : ''}`,
      change: cause.change,
      messageId: formatMessageId(message.head.id),
      patienceMs: PATIENCE_MS,
      progress: owner ? `${owner.info.id} ${owner.acknowledged}` : message.key,
    });

    if (!refusedBy) {
      if (!holder || message.head.groupId !== null) return undefined;
      const [own, higher] = [consumer.info.priority, holder.info.priority];
      if (own >= higher) {
        const victim = `${whyWaiting.nameOf(consumer.info, holder.info)} has had nothing for more than ${STARVED_MS / 1000} s`;
        return starvation(state, holder, victim, `${consumer.info.id} ${consumer.dispatched}`);
      }
      const text = `${capitalized(whyWaiting.nameOf(consumer.info))} has a lower consumer priority (${own} against ${higher}), so the message went to the prefetch buffer of ${whyWaiting.nameOf(holder.info, consumer.info)}.`;
      return waits({ text, change: lowerPrefetch(holder.info) }, holder);
    }

    const refusal = whyWaiting.refusal(idle, state);
    if (refusedBy === 'message-group') return waits(refusal, decisionOf(groupOwner)?.consumer);
    if (refusedBy === 'exclusive-consumer') {
      const active = decisionOf(exclusive)!;
      if (active.refusedBy === 'selector') {
        return waits({ ...refusal, text: `${refusal.text} ${whyWaiting.refusal(active, state).text}` });
      }
      // A consumer that is exclusive too was meant to stand by.
      return consumer.info.exclusive || allExclusive ? undefined : waits(refusal, active.consumer);
    }
    if (refusedBy === 'selector') {
      // A selector that has never matched has a finding of its own, and a reply waits for its own requester.
      const isLeftOver = decisions.every(
        ({ refusedBy, consumer: { dispatched, info } }) =>
          refusedBy === 'selector' && dispatched > 0 && !info.selector!.includes('JMSCorrelationID'),
      );
      if (!isLeftOver) return undefined;
      return waits({
        ...refusal,
        text: `${refusal.text}${decisions.length > 1 ? " Nor does any other consumer's." : ''}`,
      });
    }
    return waits(refusal);
  };

  const onOpened = ({ info }: ConsumerSnapshot, backlog: BacklogId): void => {
    const known = polls.get(backlog) ?? { checkedAt: -Infinity };
    polls.set(backlog, known);
    if (clock.now() - known.checkedAt < POLL_CHECK_MS) return;
    known.checkedAt = clock.now();
    const missed = sampleOf(backlog).findLast((state) => {
      const { refusedBy } = state.decisions.find(({ consumer }) => consumer.info === info)!;
      const isFree = (!refusedBy || refusedBy === 'no-pull') && state.message.head.groupId === null;
      return isFree && (holderOf(state)?.info.priority ?? Infinity) <= info.priority;
    });
    known.open = missed && { poller: info, missed: missed.inFlight!.delivery };
  };

  const queueOf = ({ info, subscription }: ConsumerSnapshot): BacklogSnapshot | undefined =>
    !subscription && consumesMessages(info) && !info.connection.own
      ? inspect.destination(info.destination)?.backlog
      : undefined;

  return {
    on: {
      'consumer-opened'({ consumer }) {
        const backlog = queueOf(consumer);
        if (backlog && backlog.inFlight > 1) onOpened(consumer, backlog.id);
      },
      'consumer-closed'({ consumer }) {
        const backlog = queueOf(consumer);
        const known = backlog && polls.get(backlog.id);
        if (known && consumer.dispatched > 0) known.empty = undefined;
        else if (known?.open?.poller === consumer.info) known.empty = known.open;
      },
    },

    *look({ destinations }) {
      const [before, endsAt] = [suspects, clock.now() + 2 * SLICE_MS];
      let outOfTime = false;
      suspects = new Set();
      for (const { backlog, consumers } of destinations) {
        if (!backlog || backlog.size === 0 || consumers === 0 || isStopped(backlog.id)) continue;
        const poller = starvedPoller(backlog.id);
        if (poller) yield poller;
        if (!before.has(backlog.id) && (sampled.has(backlog.id) || (outOfTime ||= clock.now() > endsAt))) continue;
        if (!inspect.consumers(backlog.id).some(isIdle)) continue;
        sampled.add(backlog.id);
        const key = clock.now() < noSamplesUntil ? undefined : wantedBehindPage({ inspect, clock }, backlog.id);
        const behindPage = key === undefined ? [] : [inspect.dispatchState({ backlog: backlog.id, key })!];
        for (const state of [...behindPage, ...sampleOf(backlog.id)]) {
          for (const decision of state.decisions.filter(({ consumer }) => isIdle(consumer))) {
            const found = diagnose(backlog.id, state, decision);
            if (!found) continue;
            suspects.add(backlog.id);
            // Of several with one id, the first counts.
            yield found;
          }
        }
      }
      if (outOfTime) findings.reviewSoon();
      else sampled = new WeakSet();
    },
  };
}

function isIdle({ info, unacknowledged, prefetch, pulling, stoppedAt }: ConsumerSnapshot): boolean {
  const takesMessages = isCore(info) ? stoppedAt === undefined : prefetch > 0 || pulling;
  return unacknowledged === 0 && takesMessages && consumesMessages(info) && !info.connection.own;
}
