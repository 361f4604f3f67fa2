import type { ListedMessage, MessageRef } from '../../jms/broker-state';
import { SLICE_MESSAGES } from '../../jms/clock';
import { JmsError } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { JOB_ID, wholeNumber } from '../../jms/schedule';
import { formatValue } from '../../jms/values';
import { cutTo } from '../../jms/wording';
import type { Broker } from '../core';

const SCHEDULED = { kind: 'scheduled' } as const;

/** Answers ActiveMQ's requests to list and remove scheduled messages. */
export function startSchedulerRequests(broker: Broker): void {
  if (!broker.features.schedulerSupport) return;
  broker.services.push((request) =>
    request.destination.name.startsWith('ActiveMQ.Scheduler.Management') ? answer(broker, request) : undefined,
  );
}

function* answer({ inspect, admin }: Broker, request: Message): Generator<Message> {
  const action = textIn(request, 'AMQ_SCHEDULER_ACTION');
  const jobId = textIn(request, JOB_ID);
  const { replyTo } = request;
  if (!(action === 'BROWSE' && replyTo) && !(action === 'REMOVE' && jobId) && action !== 'REMOVEALL') {
    const usage = `BROWSE with a JMSReplyTo, REMOVE with a ${JOB_ID}, or REMOVEALL`;
    throw new JmsError('JMSException', `AMQ_SCHEDULER_ACTION "${cutTo(action, 100)}" must be ${usage}.`);
  }
  const [from, to] = ['ACTION_START_TIME', 'ACTION_END_TIME'].map((name) =>
    wholeNumber(decodeProperties(request), name),
  );
  const isMeant = ({ deadline, head }: ListedMessage): boolean =>
    (from === undefined || to === undefined || (deadline >= from && deadline <= to)) &&
    (action !== 'REMOVE' || textIn(head, JOB_ID) === jobId);

  const toRemove: MessageRef[] = [];
  const removeJobs = (refs: MessageRef[]): void => {
    try {
      admin.remove(refs.filter((ref) => admin.claim(ref)));
    } finally {
      admin.release(refs);
    }
  };
  for (const job of inspect.waiting(SCHEDULED)) {
    if (!isMeant(job)) continue;
    const ref = { backlog: SCHEDULED, key: job.key };
    if (action === 'BROWSE')
      yield { ...inspect.load(ref)!, destination: replyTo!, originalDestination: job.head.destination };
    else if (toRemove.push(ref) === SLICE_MESSAGES) removeJobs(toRemove.splice(0));
  }
  removeJobs(toRemove);
}

function textIn(message: Message, property: string): string {
  return formatValue(decodeProperties(message).get(property) ?? { type: 'null' });
}
