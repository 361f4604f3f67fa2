import { InDoubtError } from '../../bridge/messaging/messaging';
import type { FaultMoment } from '../../jms/debugging';
import { DEAD_LETTER_QUEUE, queue } from '../../jms/destination';
import type { Experiment, Step } from './experiment';
import { type Lab, listed, numbered } from './lab';

const ORDERS = queue('orders');

function fillQueue(count: number): Step {
  return {
    action: `Send ${count === 1 ? 'one message' : `${count} messages`} to a queue`,
    expected: `${count} pending`,
    async perform(lab: Lab): Promise<string> {
      await (await lab.connect('producer')).send(ORDERS, numbered('order', 1, count));
      return lab.counts(ORDERS, 'pending');
    },
  };
}

async function receiveInNextConsumer(lab: Lab): Promise<string> {
  return listed(await (await (await lab.connect('next consumer')).consume(ORDERS)).receiveAll());
}

export const uncommittedSends: Experiment = {
  title: 'Send in a transaction',
  question: 'Where are my messages before the commit?',
  steps: [
    {
      action: 'In a transaction, send 4 messages',
      expected: '0 pending · 4 uncommitted',
      async perform(lab: Lab): Promise<string> {
        await (await lab.connect('producer', 'transacted')).send(ORDERS, numbered('order', 1, 4));
        return lab.counts(ORDERS, 'pending', 'uncommitted');
      },
    },
    {
      action: 'Commit',
      expected: '4 pending · 0 uncommitted',
      async perform(lab: Lab): Promise<string> {
        await lab.actor('producer').session.commit();
        return lab.counts(ORDERS, 'pending', 'uncommitted');
      },
    },
    {
      action: 'Send 2 more',
      expected: '4 pending · 2 uncommitted',
      async perform(lab: Lab): Promise<string> {
        await lab.actor('producer').send(ORDERS, numbered('order', 5, 6));
        return lab.counts(ORDERS, 'pending', 'uncommitted');
      },
    },
    {
      action: 'Roll back, and browse the queue',
      expected: 'order 1, order 2, order 3, order 4',
      async perform(lab: Lab): Promise<string> {
        await lab.actor('producer').session.rollBack();
        return listed(await lab.browse(ORDERS));
      },
    },
  ],
  answer:
    'They are at the broker already, but in the transaction and not in the queue. The commit moves them all at once, and a rollback discards them. For your own program, the sidebar lists them under Open Transactions.',
  evidence: ({ kind }) => kind === 'sent',
};

export const closeRollsBack: Experiment = {
  title: 'Receive in a transaction, and close early',
  question: 'What becomes of a message received after the last commit?',
  steps: [
    fillQueue(4),
    {
      action: 'In a transaction, receive 3 and commit',
      expected: '1 pending · 3 dequeued',
      async perform(lab: Lab): Promise<string> {
        const consumer = await (await lab.connect('consumer', 'transacted')).consume(ORDERS);
        await consumer.receive(3);
        await consumer.session.commit();
        return lab.counts(ORDERS, 'pending', 'dequeued');
      },
    },
    {
      action: 'Receive the 4th, close without a commit, and browse',
      expected: 'order 4 (redelivered)',
      async perform(lab: Lab): Promise<string> {
        await lab.actor('consumer').receive(1);
        await lab.disconnect('consumer');
        return listed(await lab.browse(ORDERS));
      },
    },
  ],
  answer:
    'Closing rolls back. The message returns to its queue, marked as redelivered, because an application has seen it and may have acted on it.',
  evidence: ({ kind }) => kind === 'returned',
};

export const neverCommitted: Experiment = {
  title: 'Receive, and never commit',
  question: 'I consumed them, so why is dequeued 0?',
  steps: [
    fillQueue(4),
    {
      action: 'In a transaction, receive all 4',
      expected: '4 pending · 4 held · 0 dequeued',
      async perform(lab: Lab): Promise<string> {
        await (await (await lab.connect('consumer', 'transacted')).consume(ORDERS)).receive(4);
        return lab.counts(ORDERS, 'pending', 'held', 'dequeued');
      },
    },
    {
      action: 'Close without a commit',
      expected: '4 pending · 0 held · 0 dequeued',
      async perform(lab: Lab): Promise<string> {
        await lab.disconnect('consumer');
        return lab.counts(ORDERS, 'pending', 'held', 'dequeued');
      },
    },
    {
      action: 'Receive in the next consumer',
      expected: 'order 1 (redelivered), order 2 (redelivered), order 3 (redelivered), order 4 (redelivered)',
      perform: receiveInNextConsumer,
    },
  ],
  answer:
    'Receiving only lends a message. In a transaction, the commit is the acknowledgement; without one the broker keeps the message, and takes it back when the consumer leaves.',
  evidence: ({ kind }) => kind === 'returned',
};

export const cumulativeAcknowledgement: Experiment = {
  title: 'CLIENT_ACKNOWLEDGE: skip one',
  question: 'Why did the one I skipped go?',
  steps: [
    fillQueue(6),
    {
      action: 'Receive the first two, and acknowledge each',
      expected: '4 pending · 2 dequeued',
      async perform(lab: Lab): Promise<string> {
        await (await lab.connect('consumer', 'client')).consume(ORDERS);
        return acknowledgeEach(lab, 2);
      },
    },
    {
      action: 'Receive the 3rd, and do not acknowledge it',
      expected: '4 pending · 2 dequeued',
      async perform(lab: Lab): Promise<string> {
        await lab.actor('consumer').receive(1);
        return lab.counts(ORDERS, 'pending', 'dequeued');
      },
    },
    {
      action: 'Receive the 4th, and acknowledge it',
      expected: '2 pending · 4 dequeued',
      perform: (lab) => acknowledgeEach(lab, 1),
    },
    {
      action: 'Receive and acknowledge the last two, and close',
      expected: '0 pending · 6 dequeued',
      async perform(lab: Lab): Promise<string> {
        await acknowledgeEach(lab, 2);
        await lab.disconnect('consumer');
        return lab.counts(ORDERS, 'pending', 'dequeued');
      },
    },
  ],
  answer:
    "acknowledge() is called on a message, but covers all that its session has received so far. The 4th's acknowledgement covered the 3rd. To acknowledge one alone, use ActiveMQ's INDIVIDUAL_ACKNOWLEDGE.",
  evidence: ({ kind, preview }) => kind === 'acknowledged' && preview === 'order 3',
};

async function acknowledgeEach(lab: Lab, count: number): Promise<string> {
  const consumer = lab.actor('consumer');
  for (let index = 0; index < count; index++) {
    await consumer.receive(1);
    await consumer.session.acknowledge();
  }
  return lab.counts(ORDERS, 'pending', 'dequeued');
}

export const redeliveryLimit: Experiment = {
  title: 'Roll back again and again',
  question: 'Why did it stop coming?',
  steps: [
    fillQueue(1),
    {
      action: 'Receive and roll back, for as long as it comes',
      expected: '7 deliveries',
      async perform(lab: Lab): Promise<string> {
        const consumer = await (await lab.connect('consumer', 'transacted')).consume(ORDERS);
        let deliveries = 0;
        // The limit of 50 ends the step even if the message is never dead-lettered.
        for (; deliveries < 50 && (await consumer.receiveAll()).length > 0; deliveries++) {
          await consumer.session.rollBack();
        }
        return `${deliveries} deliveries`;
      },
    },
    {
      action: 'Look at the queue, and at ActiveMQ.DLQ',
      expected: 'orders: 0 pending; ActiveMQ.DLQ: 1 pending',
      perform: async (lab) =>
        `orders: ${await lab.counts(ORDERS, 'pending')}; ActiveMQ.DLQ: ${await lab.counts(DEAD_LETTER_QUEUE, 'pending')}`,
    },
  ],
  answer:
    "The client's redelivery policy allows 6 redeliveries. After the 7th delivery it rejects the message, and the broker moves it to the dead-letter queue, so that it blocks nobody.",
  evidence: ({ kind }) => kind === 'dead-lettered',
};

export const lostReply: Experiment = {
  title: "The broker's reply is lost",
  question: 'Why do my database and my queue disagree?',
  steps: [
    {
      action: 'Send order 1; the socket closes before the reply',
      expected: 'the send fails',
      async perform(lab: Lab): Promise<string> {
        const sender = await lab.connect('sender');
        return `the send ${await withoutReply(lab, 'send', () => sender.send(ORDERS, ['order 1']))}`;
      },
    },
    {
      action: 'Send order 2 and commit; the socket closes before the reply',
      expected: 'the commit fails',
      async perform(lab: Lab): Promise<string> {
        const committer = await lab.connect('committer', 'transacted');
        await committer.send(ORDERS, ['order 2']);
        return `the commit ${await withoutReply(lab, 'commit', () => committer.session.commit())}`;
      },
    },
    {
      action: 'Both would now undo their own work. Receive',
      expected: 'order 1, order 2',
      perform: receiveInNextConsumer,
    },
  ],
  answer:
    'A failure says only that no reply came. The broker had stored both messages, so an application that rolls its database back now disagrees with its queue. Send from an outbox table, and make the consumer ignore duplicates.',
  evidence: ({ kind }) => kind === 'fault',
};

async function withoutReply(lab: Lab, on: FaultMoment, attempt: () => Promise<void>): Promise<string> {
  await lab.debugging.addFault({ kind: 'lose-reply', on, destination: null, clientId: null, once: true });
  try {
    await attempt();
    return 'succeeds';
  } catch (error) {
    if (error instanceof InDoubtError) return 'fails';
    throw error;
  }
}
