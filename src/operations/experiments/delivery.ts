import { queue, topic } from '../../jms/destination';
import type { Experiment } from './experiment';
import { type Lab, listed, numbered } from './lab';

const ORDERS = queue('orders');
const PRICES = topic('prices');
const SUBSCRIBERS = numbered('reader', 1, 5);

export const queueKeeps: Experiment = {
  title: 'A queue keeps a message for its consumer',
  question: 'What do pending, enqueued and dequeued count?',
  steps: [
    {
      action: 'Send one text to a queue that has no consumer',
      expected: '1 pending · 1 enqueued',
      async perform(lab: Lab): Promise<string> {
        await (await lab.connect('producer')).send(ORDERS, ['order 1']);
        return lab.counts(ORDERS, 'pending', 'enqueued');
      },
    },
    {
      action: 'Attach a consumer, and receive',
      expected: 'order 1; 0 pending · 1 enqueued · 1 dequeued · 1 consumer',
      async perform(lab: Lab): Promise<string> {
        const consumer = await (await lab.connect('consumer')).consume(ORDERS);
        const received = listed(await consumer.receive(1));
        return `${received}; ${await lab.counts(ORDERS, 'pending', 'enqueued', 'dequeued', 'consumers')}`;
      },
    },
  ],
  answer:
    'Enqueued counts what has arrived, and dequeued what a consumer has acknowledged. A message is pending in between, however long that takes.',
  evidence: ({ kind }) => kind === 'acknowledged',
};

export const topicFansOut: Experiment = {
  title: 'A topic gives each subscriber a copy',
  question: 'Why does a subscriber who comes later get nothing?',
  steps: [
    {
      action: 'Subscribe five readers to a topic',
      expected: '5 consumers',
      async perform(lab: Lab): Promise<string> {
        for (const name of SUBSCRIBERS) await (await lab.connect(name)).consume(PRICES);
        return lab.counts(PRICES, 'consumers');
      },
    },
    {
      action: 'Publish one message, and receive in each',
      expected: '5 got it; 1 enqueued · 5 dequeued',
      async perform(lab: Lab): Promise<string> {
        await (await lab.connect('publisher')).send(PRICES, ['price 1']);
        let copies = 0;
        for (const name of SUBSCRIBERS) copies += (await lab.actor(name).receive(1)).length;
        return `${copies} got it; ${await lab.counts(PRICES, 'enqueued', 'dequeued')}`;
      },
    },
    {
      action: 'Subscribe a latecomer, and receive',
      expected: 'nothing',
      perform: async (lab) => listed(await (await (await lab.connect('latecomer')).consume(PRICES)).receiveAll()),
    },
  ],
  answer:
    'A topic stores nothing of its own. It copies a message to those who are subscribed at that moment, and the latecomer was not.',
  evidence: ({ kind }) => kind === 'sent',
};

export const durableCatchesUp: Experiment = {
  title: 'Durable and plain subscribers go offline',
  question: 'Who gets what was published meanwhile?',
  steps: [
    {
      action: 'Subscribe one durably and one plainly',
      expected: '2 consumers',
      async perform(lab: Lab): Promise<string> {
        await (await lab.connect('durable')).consume(PRICES, 'prices');
        await (await lab.connect('plain')).consume(PRICES);
        return lab.counts(PRICES, 'consumers');
      },
    },
    {
      action: 'Take both offline, and publish two messages',
      expected: '2 enqueued · 0 dequeued',
      async perform(lab: Lab): Promise<string> {
        await lab.disconnect('durable', 'plain');
        await (await lab.connect('publisher')).send(PRICES, numbered('price', 1, 2));
        return lab.counts(PRICES, 'enqueued', 'dequeued');
      },
    },
    {
      action: 'Bring the plain one back, and receive',
      expected: 'nothing',
      perform: async (lab) => listed(await (await (await lab.connect('plain')).consume(PRICES)).receiveAll()),
    },
    {
      action: 'Bring the durable one back, and receive',
      expected: 'price 1, price 2',
      async perform(lab: Lab): Promise<string> {
        const durable = await (await lab.connect('durable')).consume(PRICES, 'prices');
        return listed(await durable.receiveAll());
      },
    },
  ],
  answer:
    'A durable subscription outlives its subscriber and collects messages for it. A plain one ends with its consumer, so what came back was a new subscription.',
  evidence: ({ kind }) => kind === 'sent',
};
