import type { ConsumerInfo, ConsumerSnapshot, MessageRef } from '../../jms/broker-state';
import { formatDestination } from '../../jms/destination';
import { type Context, onConsumer } from '../findings/context';
import type { Candidate, CurrentState, Detector } from '../findings/findings';

/** A candidate that blames one consumer. */
export interface ConsumerCandidate extends Omit<Candidate, 'subjects'> {
  consumer: ConsumerInfo;
  /** After its consumer has gone, the finding also clears once this message has left its backlog. */
  until?: MessageRef;
}

export interface ConsumerDetector extends Omit<Detector, 'look'> {
  look(state: CurrentState): Iterable<ConsumerCandidate>;
  /** What the way that a consumer has ended shows, if it shows more than its standing findings. */
  onClosed?(consumer: ConsumerSnapshot, received: boolean | undefined): ConsumerCandidate | undefined;
}

/**
 * Makes a detector whose findings outlive their consumers, since a user often kills the program to go and look.
 * Such a finding clears once a consumer that opened later has acknowledged a message from the same destination.
 */
export function outlivingConsumers({ inspect, clock, findings }: Context, detector: ConsumerDetector): Detector {
  /** The candidates of the last review, and since when each has made no progress. */
  let standing = new Map<string, { candidate: ConsumerCandidate; since: number }>();
  /** By the id of a finding whose consumer has gone. */
  const left = new Map<string, { destination: string; at: number }>();

  const withSubjects = ({ consumer, ...candidate }: Omit<ConsumerCandidate, 'until'>): Candidate => ({
    ...candidate,
    subjects: onConsumer(inspect, consumer),
  });
  const clearFindingsFixedBy = ({ info, acknowledged }: ConsumerSnapshot): void => {
    if (acknowledged === 0 || info.connection.own) return;
    for (const [id, { destination, at }] of left) {
      if (info.openedAt >= at && formatDestination(info.destination) === destination) findings.forget(id);
      if (!findings.remembers(id)) left.delete(id);
    }
  };
  const remember = ({ until, ...candidate }: ConsumerCandidate): void => {
    const { kind, consumer } = candidate;
    const destination = formatDestination(consumer.destination);
    // One id for each destination, or every run of the program would add a finding.
    const id = `${kind} ${destination} closed`;
    const finding = { ...withSubjects(candidate), id };
    for (const other of left.keys()) if (!findings.remembers(other)) left.delete(other);
    left.set(id, { destination, at: clock.now() });
    const isBack = (): boolean =>
      [...standing.values()].some(
        (other) =>
          hasLasted(other) &&
          other.candidate.kind === kind &&
          formatDestination(other.candidate.consumer.destination) === destination,
      );
    findings.remember(kind, id, () => (isBack() || (until && !inspect.peek(until)) ? undefined : finding));
  };
  const hasLasted = ({ candidate, since }: { candidate: ConsumerCandidate; since: number }): boolean =>
    clock.now() - since >= (candidate.patienceMs ?? 0) && !findings.debuggedSince(since);

  const onClosed = (consumer: ConsumerSnapshot, received: boolean | undefined): void => {
    clearFindingsFixedBy(consumer);
    const own = [...standing.values()].filter(({ candidate }) => candidate.consumer === consumer.info);
    for (const { candidate } of own) standing.delete(candidate.id);
    const shown = detector.onClosed?.(consumer, received);
    if (shown) return remember(shown);
    for (const { candidate } of own.filter(hasLasted)) {
      // A consumer that acknowledged as it closed was only late.
      if (detector.onClosed && consumer.acknowledged > 0) continue;
      remember({ ...candidate, happened: `${candidate.happened} That consumer has since gone.`, patienceMs: 0 });
    }
  };

  return {
    on: {
      ...detector.on,
      'consumer-closed'(event) {
        onClosed(event.consumer, event.received);
        detector.on?.['consumer-closed']?.(event);
      },
    },
    *look(state) {
      if (left.size > 0) state.consumers.forEach(clearFindingsFixedBy);
      const before = standing;
      standing = new Map();
      for (const candidate of detector.look(state)) {
        if (standing.has(candidate.id)) continue;
        const old = before.get(candidate.id);
        const since = old && old.candidate.progress === candidate.progress ? old.since : clock.now();
        standing.set(candidate.id, { candidate, since });
        yield withSubjects(candidate);
      }
    },
  };
}
