import { formatDestination } from '../../../jms/destination';
import { formatMessageId, type Message } from '../../../jms/message';
import { decodeProperties } from '../../../jms/properties';
import { findDestination, matchingDestinations } from '../../core/destinations';
import type { Consumer, DestinationState } from '../../core/model';
import { isUnheard } from '../unheard';
import { shorten } from '../words';
import type { Detector, Suspicion } from './board';
import { type Context, firstWaiting, isTaker, isWanted, onConsumer, PATIENCE_MS, takersOf } from './context';
import { identifiersOf, missingProperty, type Passed, typeClash, valuesIn } from './selector-reasons';

const SAMPLE = 10;
const SAMPLED_DESTINATIONS = 5;

interface Sample extends Passed {
  /** Nobody else has it or wants it either. */
  unclaimed: boolean;
}

export function selectorMistakes({ broker, board, recent, isStopped }: Context): Detector {
  const unheard = new WeakSet<Message>();

  const samplesOf = ({ destination, backlog }: DestinationState): Sample[] => {
    if (backlog && isStopped(backlog)) return [];
    const messages = backlog
      ? firstWaiting(backlog, SAMPLE)
      : recent
          .of(destination)
          .slice(-SAMPLE)
          .map(({ message }) => message);
    return messages.map((message) => ({
      message,
      properties: decodeProperties(message),
      unclaimed: backlog ? !isWanted(backlog, message) : unheard.has(message),
    }));
  };
  const passedOver = (consumer: Consumer, cache = new Map<DestinationState, Sample[]>()): Sample[] =>
    matchingDestinations(broker, consumer.destination)
      .slice(0, SAMPLED_DESTINATIONS)
      .flatMap((state) => cache.get(state) ?? cache.set(state, samplesOf(state)).get(state)!)
      .filter(({ message }) => !consumer.subscription || message.brokerInTime >= consumer.openedAt)
      .filter(({ message }) => !consumer.selector!.matches(message));

  const diagnose = (consumer: Consumer, samples: Sample[]): Suspicion | undefined => {
    const [first] = samples;
    if (!first) return undefined;
    const selector = consumer.selector!;
    const name = formatDestination(consumer.destination);
    const whose = `The selector ${shorten(selector.text)} of ${consumer.client.clientId}`;
    const subjects = onConsumer(broker, consumer);
    for (const sample of samples) {
      const clash = typeClash(selector, sample);
      if (!clash) continue;
      return {
        id: `selector-type-mismatch ${name} ${selector.text}`,
        kind: 'selector-type-mismatch',
        subjects,
        title: 'Selector compares a string with a number',
        happened: `${whose} ${clash.happened} in a message on ${name}. A selector converts nothing, so a string is never equal to, above or below a number.`,
        change: clash.change,
        messageId: formatMessageId(sample.message.id),
      };
    }

    if (consumer.dispatched > 0) return undefined;
    const missing = missingProperty(selector, samples);
    // A filter that leaves messages to others is doing its job.
    const isStranded = ({ unclaimed, message }: Sample): boolean => unclaimed && !isOldReply(consumer, message);
    if (!samples.some(isStranded) && !missing?.nearly) return undefined;
    return {
      id: `selector-matches-nothing ${name} ${selector.text}`,
      kind: 'selector-matches-nothing',
      subjects,
      title: 'Selector matches nothing',
      happened: `${whose} has matched no message on ${name}. ${missing?.text ?? valuesIn(selector, first)}`,
      change: missing?.nearly
        ? `Write ${missing.nearly}: property names are case-sensitive.`
        : 'Compare the selector with the properties that the producer sets. A selector sees headers and properties, never the body.',
      messageId: formatMessageId(first.message.id),
      patienceMs: PATIENCE_MS,
      // A queue whose oldest waiting message changes is being worked off by somebody else.
      progress: consumer.subscription ? 0 : formatMessageId(first.message.id),
    };
  };

  /** A short program's consumer has gone by the time anybody looks. What is plainly wrong outlasts it. */
  const onClosed = (consumer: Consumer): void => {
    const samples = consumer.dispatched === 0 ? passedOver(consumer) : [];
    const found = diagnose(consumer, samples);
    if (!found || (found.patienceMs && !missingProperty(consumer.selector!, samples))) return;
    const states = matchingDestinations(broker, consumer.destination).slice(0, SAMPLED_DESTINATIONS);
    const dequeued = (): number => states.reduce((sum, { counters }) => sum + counters.dequeued, 0);
    const before = dequeued();
    board.remember(found.kind, found.id, () => (dequeued() === before ? { ...found, patienceMs: 0 } : undefined));
  };

  return {
    hears: ['enqueued', 'consumer-closed'],
    onEvent(event) {
      if (event.type === 'enqueued' && isUnheard(broker, event)) {
        if (findDestination(broker, event.message.destination)?.subscriptions.length) unheard.add(event.message);
      } else if (event.type === 'consumer-closed' && event.consumer.selector && isTaker(event.consumer)) {
        onClosed(event.consumer);
      }
    },
    *look() {
      const cache = new Map<DestinationState, Sample[]>();
      for (const consumer of takersOf(broker)) {
        const found = consumer.selector && diagnose(consumer, passedOver(consumer, cache));
        // One that pulls looks at messages only while it asks for one.
        const hasLooked = consumer.subscription || consumer.readers.some(({ cursor }) => cursor.after > 0);
        if (found && (!found.patienceMs || hasLooked)) yield found;
      }
    },
  };
}

/** A requester that waits for its own reply is right to pass over those that earlier requesters left behind. */
function isOldReply({ selector, openedAt }: Consumer, { correlationId, brokerInTime }: Message): boolean {
  return correlationId !== null && brokerInTime < openedAt && identifiersOf(selector!).includes('JMSCorrelationID');
}
