import { type Destination, queue, topic } from '../../jms/destination';
import { counted } from '../../jms/wording';
import type { Experiment, Step } from './experiment';
import { type Lab, listed, numbered } from './lab';

const READINGS = queue('readings');
const ORDERS = queue('orders');
const PRICES = topic('prices');

function sendReadings(persistent: boolean): Step {
  return {
    action: `Send 21 ${persistent ? 'PERSISTENT' : 'NON_PERSISTENT'} map messages, and leave`,
    expected: '21 pending · 0 consumers',
    async perform(lab: Lab): Promise<string> {
      await (await lab.connect('producer')).send(READINGS, numbered('reading', 1, 21), { persistent, map: true });
      await lab.disconnect('producer');
      return lab.counts(READINGS, 'pending', 'consumers');
    },
  };
}

function restart(destination: Destination, pending: number): Step {
  return {
    action: 'Restart the broker',
    expected: `${destination.name}: ${pending} pending`,
    async perform(lab: Lab): Promise<string> {
      await lab.restartBroker();
      return `${destination.name}: ${await lab.counts(destination, 'pending')}`;
    },
  };
}

function consumeReadings(count: number): Step {
  return {
    action: 'Attach a consumer, and receive all there is',
    expected: counted(count),
    async perform(lab: Lab): Promise<string> {
      const consumer = await (await lab.connect('consumer')).consume(READINGS);
      return counted((await consumer.receiveAll()).length);
    },
  };
}

export const nonPersistentWaits: Experiment = {
  title: 'NON_PERSISTENT, consumed later',
  question: 'Does a non-persistent message need a consumer now?',
  steps: [sendReadings(false), consumeReadings(21)],
  answer:
    'No. A queue keeps it like any other, for as long as the broker runs. NON_PERSISTENT means only that it need not survive a restart.',
  evidence: ({ kind }) => kind === 'dispatched',
};

export const nonPersistentIsLost: Experiment = {
  title: 'NON_PERSISTENT, across a restart',
  question: 'Where did they go?',
  steps: [sendReadings(false), restart(READINGS, 0), consumeReadings(0)],
  answer:
    'They were never written to the store, so they ended with the broker, and no sender was told. Send PERSISTENT what must survive.',
  evidence: ({ kind }) => kind === 'dropped',
};

export const persistentSurvives: Experiment = {
  title: 'PERSISTENT, across a restart',
  question: 'What does PERSISTENT promise?',
  steps: [sendReadings(true), restart(READINGS, 21), consumeReadings(21)],
  answer: 'The message is on disk before send() returns, and stays there until a consumer acknowledges it.',
  evidence: ({ kind }) => kind === 'dispatched',
};

function receiveAs(name: string, destination: Destination, subscription?: string): (lab: Lab) => Promise<string> {
  return async (lab) => listed(await (await (await lab.connect(name)).consume(destination, subscription)).receiveAll());
}

export const safeCombinations: Experiment = {
  title: 'Six combinations, across a restart',
  question: 'Which combination is safe?',
  steps: [
    {
      action: 'Send one of each mode to a queue, a durable and a plain subscriber',
      expected: 'orders: 2 pending; prices: 2 enqueued · 2 consumers',
      async perform(lab: Lab): Promise<string> {
        await (await lab.connect('durable')).consume(PRICES, 'prices');
        await (await lab.connect('plain')).consume(PRICES);
        const producer = await lab.connect('producer');
        for (const destination of [ORDERS, PRICES]) {
          await producer.send(destination, ['PERSISTENT']);
          await producer.send(destination, ['NON_PERSISTENT'], { persistent: false });
        }
        return `orders: ${await lab.counts(ORDERS, 'pending')}; prices: ${await lab.counts(PRICES, 'enqueued', 'consumers')}`;
      },
    },
    restart(ORDERS, 1),
    { action: 'Receive from the queue', expected: 'PERSISTENT', perform: receiveAs('consumer', ORDERS) },
    {
      action: 'Receive as the durable subscriber',
      expected: 'PERSISTENT',
      perform: receiveAs('durable', PRICES, 'prices'),
    },
    { action: 'Receive as the plain subscriber', expected: 'nothing', perform: receiveAs('plain', PRICES) },
  ],
  answer:
    'It takes both: a message that is PERSISTENT, and a place that outlives the broker, which is a queue or a durable subscription. The other four combinations lose it.',
  evidence: ({ kind }) => kind === 'dropped',
};
