import type { BacklogId } from '../jms/broker-state';
import { checkSingleDestination, type Destination, formatDestination, isTopic } from '../jms/destination';
import { JmsError } from '../jms/errors';
import type { History } from './history/history';
import type { DebuggedBroker } from './ports';

/** Queues that take messages and deliver none. */
export class Pauses {
  private readonly broker: DebuggedBroker;
  private readonly history: History;
  private readonly queues = new Map<string, Destination>();

  constructor(broker: DebuggedBroker, history: History) {
    this.broker = broker;
    this.history = history;
  }

  list(): Destination[] {
    return [...this.queues.values()];
  }

  has(backlog: BacklogId): boolean {
    return this.queues.size > 0 && backlog.kind === 'queue' && this.queues.has(formatDestination(backlog.destination));
  }

  set(queue: Destination, paused: boolean): void {
    const name = formatDestination(queue);
    if (paused === this.queues.has(name)) return;
    checkSingleDestination(queue);
    if (isTopic(queue)) {
      const message = `Only a queue can be paused. To stop the messages of ${name}, set a breakpoint on it.`;
      throw new JmsError('InvalidDestinationException', message);
    }
    if (paused) this.queues.set(name, queue);
    else this.queues.delete(name);
    const words = paused ? 'paused: it takes messages and delivers none' : 'resumed';
    this.history.note('breakpoint', words, { destination: queue });
    this.broker.admin.dispatchAgain({ kind: 'queue', destination: queue });
  }
}
