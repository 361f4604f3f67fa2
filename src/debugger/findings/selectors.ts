import type { ConsumerInfo, ConsumerSnapshot, DestinationSnapshot } from '../../jms/broker-state';
import { SLICE_MS } from '../../jms/clock';
import { type Destination, formatDestination } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { compileSelector, CONVERT_STRINGS_PREFIX, type Selector } from '../../jms/selector';
import { wantedBehindPage } from '../waiting/page';
import { shorten } from '../words';
import { adviceFor } from './advice';
import type { Candidate, Detector } from './findings';
import { consumesMessages, type Context, firstWaiting, onConsumer, PATIENCE_MS } from './context';
import { identifiersOf, missingProperty, typeClash, type Unmatched, unusableName, valuesIn } from './selector-reasons';

const SAMPLE = 10;
const SAMPLED_DESTINATIONS = 5;
/** For the properties of one destination's sample together. Decoding more in each review would hold up all clients. */
const SAMPLED_BYTES = 256 * 1024;

interface Sample extends Unmatched {
  /** Whether no other consumer would take it either. */
  isUnwanted(): boolean;
}

export function selectorMistakes({
  inspect,
  clock,
  features,
  findings,
  recent,
  isStopped,
  senderOf,
  nameOf,
}: Context): Detector {
  /** Publications that no subscriber's selector matched. */
  const dropped = new WeakSet<Message>();
  const compiled = new WeakMap<ConsumerInfo, Selector>();
  const selectorOf = (info: ConsumerInfo): Selector =>
    compiled.get(info) ?? compiled.set(info, compileSelector(info.selector!)!).get(info)!;

  /** After a selector has taken long, none is tried for a while, since all clients wait meanwhile. Gives false until then. */
  let noSelectorsBefore = 0;
  const inTime = (test: () => boolean): boolean => {
    const started = clock.now();
    const result = started >= noSelectorsBefore && test();
    const took = clock.now() - started;
    if (took > SLICE_MS) noSelectorsBefore = started + 20 * took;
    return result;
  };

  const samplesOf = ({ destination, backlog }: DestinationSnapshot): Sample[] => {
    if (backlog && isStopped(backlog.id)) return [];
    const messages = backlog
      ? firstWaiting(inspect, backlog.id, SAMPLE)
      : recent(destination)
          .slice(-SAMPLE)
          .map(({ message }) => message);
    let room = SAMPLED_BYTES;
    const fits = ({ properties }: Message): boolean => {
      const bytes = properties?.length ?? 0;
      if (bytes > room) return false;
      room -= bytes;
      return true;
    };
    return messages.filter(fits).map((message) => ({
      message,
      properties: decodeProperties(message),
      isUnwanted: () => (backlog ? inTime(() => !inspect.isWanted(backlog.id, message)) : dropped.has(message)),
    }));
  };
  const unmatchedBy = ({ info, subscription }: ConsumerSnapshot, cache = new Map<Destination, Sample[]>()): Sample[] =>
    inspect
      .destinations(info.destination)
      .slice(0, SAMPLED_DESTINATIONS)
      .flatMap(
        (state) =>
          cache.get(state.destination) ?? cache.set(state.destination, samplesOf(state)).get(state.destination)!,
      )
      .filter(({ message }) => !subscription || message.brokerInTime >= info.openedAt)
      .filter(({ message }) => inTime(() => !selectorOf(info).matches(message)));

  /** Such a selector is right, and another finding says why its message is not dispatched. */
  const hasMatchBehindPage = ({ info }: ConsumerSnapshot): boolean =>
    inspect
      .destinations(info.destination)
      .slice(0, SAMPLED_DESTINATIONS)
      .some(({ backlog }) => backlog && wantedBehindPage({ inspect, clock }, backlog.id) !== undefined);

  const diagnose = (consumer: ConsumerSnapshot, samples: Sample[]): Candidate | undefined => {
    const [first] = samples;
    if (!first) return undefined;
    const { info } = consumer;
    const selector = selectorOf(info);
    const name = formatDestination(info.destination);
    const whose = `The selector ${shorten(selector.text.replace(CONVERT_STRINGS_PREFIX, ''))} of ${nameOf(info.connection)}`;
    const subjects = onConsumer(inspect, info);
    for (const sample of samples) {
      const clash = typeClash(selector, sample, adviceFor(senderOf(sample.message)));
      if (!clash) continue;
      return {
        id: `selector-type-mismatch ${name} ${selector.text}`,
        kind: 'selector-type-mismatch',
        subjects,
        clients: [info.connection],
        title: 'Selector compares a string with a number',
        happened: `${whose} ${clash.happened} in a message on ${name}. A selector converts nothing, so a string is never equal to, above or below a number.`,
        change: clash.change,
        messageId: formatMessageId(sample.message.id),
      };
    }

    if (consumer.dispatched > 0) return undefined;
    const missing = missingProperty(selector, samples);
    const headerNames = [info.connection, senderOf(first.message)].flatMap((client) => [
      ...adviceFor(client).selectorNames,
    ]);
    const unusable = unusableName(selector, samples, new Map(headerNames));
    // A filter that leaves messages to others is doing its job.
    const isLeftOver = ({ isUnwanted, message }: Sample): boolean =>
      isUnwanted() && !isOldReply(info, selector, message);
    if (!samples.some(isLeftOver) && !missing?.nearly && !unusable) return undefined;
    // Only a configuration file gives a queue a page.
    if (features.file !== undefined && !inTime(() => !hasMatchBehindPage(consumer))) return undefined;
    return {
      id: `selector-matches-nothing ${name} ${selector.text}`,
      kind: 'selector-matches-nothing',
      subjects,
      clients: [info.connection],
      title: 'Selector matches nothing',
      happened: `${whose} has matched no message on ${name}. ${unusable?.happened ?? missing?.text ?? valuesIn(selector, first)}`,
      change:
        unusable?.change ??
        (missing?.nearly
          ? `Write ${missing.nearly}: property names are case-sensitive.`
          : 'Compare the selector with the properties that the producer sets. A selector sees headers and properties, never the body.'),
      messageId: formatMessageId(first.message.id),
      patienceMs: unusable ? 0 : PATIENCE_MS,
      // A queue whose oldest waiting message changes is being worked off by somebody else.
      progress: consumer.subscription ? 0 : formatMessageId(first.message.id),
    };
  };

  /** A short program's consumer has closed by the next review, so a certain mistake is remembered as it closes. */
  const onClosed = (consumer: ConsumerSnapshot): void => {
    const samples = consumer.dispatched === 0 ? unmatchedBy(consumer) : [];
    const found = diagnose(consumer, samples);
    if (!found || (found.patienceMs && !missingProperty(selectorOf(consumer.info), samples))) return;
    const dequeued = (): number =>
      inspect
        .destinations(consumer.info.destination)
        .slice(0, SAMPLED_DESTINATIONS)
        .reduce((sum, { counters }) => sum + counters.dequeued, 0);
    const before = dequeued();
    findings.remember(found.kind, found.id, () => (dequeued() === before ? { ...found, patienceMs: 0 } : undefined));
  };

  return {
    on: {
      enqueued: ({ unheard, passedOver, message }) => unheard && passedOver > 0 && dropped.add(message),
      'consumer-closed': ({ consumer }) => hasSelector(consumer) && onClosed(consumer),
    },
    *look({ consumers }) {
      const cache = new Map<Destination, Sample[]>();
      for (const consumer of consumers.filter(hasSelector)) {
        const found = diagnose(consumer, unmatchedBy(consumer, cache));
        // A consumer without a prefetch looks at messages only while it asks for one.
        const hasLooked = consumer.subscription || consumer.hasLooked;
        if (found && (!found.patienceMs || hasLooked)) yield found;
      }
    },
  };
}

function hasSelector({ info }: ConsumerSnapshot): boolean {
  return info.selector !== null && consumesMessages(info);
}

/** A requester that waits for its own reply is right to pass over those that earlier requesters left behind. */
function isOldReply({ openedAt }: ConsumerInfo, selector: Selector, { correlationId, brokerInTime }: Message): boolean {
  return correlationId !== null && brokerInTime < openedAt && identifiersOf(selector).includes('JMSCorrelationID');
}
