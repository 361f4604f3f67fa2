import type { Debugging } from '../../bridge/debugging';
import type { Consumer, Session, SessionMode } from '../../bridge/messaging/messaging';
import { decodeBody, encodeBody } from '../../jms/body';
import type { TimelinePage } from '../../jms/debugging';
import { type Destination, formatDestination } from '../../jms/destination';
import { createMessage, type Message } from '../../jms/message';
import { type DestinationOverview, findDestination } from '../../jms/overview';
import { formatValue, string } from '../../jms/values';
import type { ScratchBroker } from './scratch-broker';

/** How long a consumer waits before it reports no more messages. It is short because the broker is local and idle. */
const QUIET_MS = 100;
/** How long a consumer waits for a message that is expected. */
const RECEIVE_TIMEOUT_MS = 5000;

type CountName = Exclude<keyof DestinationOverview, 'destination'>;

/** One application in an experiment: a connection with one session, and at most one consumer. */
export class LabClient {
  private consumer: Consumer | undefined;

  constructor(readonly session: Session) {}

  async send(destination: Destination, labels: string[], { persistent = true, map = false } = {}): Promise<void> {
    for (const text of labels) {
      const body = encodeBody(
        map ? { type: 'map', entries: new Map([['label', string(text)]]) } : { type: 'text', text },
      );
      await this.session.send(createMessage({ destination, persistent, ...body }));
    }
  }

  async consume(destination: Destination, subscriptionName?: string): Promise<this> {
    this.consumer = await this.session.createConsumer({ destination, subscriptionName });
    return this;
  }

  /** Receives `count` messages, or fewer if no more arrive in time. */
  receive(count: number): Promise<Message[]> {
    return this.take(count, RECEIVE_TIMEOUT_MS);
  }

  receiveAll(): Promise<Message[]> {
    return this.take(Infinity, QUIET_MS);
  }

  private async take(count: number, waitMs: number): Promise<Message[]> {
    const messages: Message[] = [];
    while (messages.length < count) {
      const message = await this.consumer!.receive({ waitMs });
      if (!message) break;
      messages.push(message);
    }
    return messages;
  }
}

/** What an experiment's steps work with: a scratch broker, and applications that reach it over OpenWire. */
export class Lab {
  readonly debugging: Debugging;
  /** All events so far: one page for each run of the broker. */
  readonly timeline: TimelinePage[] = [];
  private readonly actors = new Map<string, LabClient>();

  constructor(private readonly broker: ScratchBroker) {
    this.debugging = broker.connection.debugging;
  }

  /** Connects an application. `name` is its client id, and so also the name of its lane in the timeline. */
  async connect(name: string, mode: SessionMode = 'auto'): Promise<LabClient> {
    const actor = new LabClient(await this.broker.connection.messaging.openSession({ mode, clientId: name }));
    this.actors.set(name, actor);
    return actor;
  }

  actor(name: string): LabClient {
    return this.actors.get(name)!;
  }

  async disconnect(...names: string[]): Promise<void> {
    for (const name of names) {
      await this.actor(name).session.close();
      this.actors.delete(name);
    }
  }

  async restartBroker(): Promise<void> {
    await this.readTimeline();
    await this.broker.restart();
    this.actors.clear();
  }

  /** `4 pending · 0 dequeued`, as the sidebar would show it. */
  async counts(destination: Destination, ...names: CountName[]): Promise<string> {
    const { destinations = [] } = await this.broker.connection.management.overview();
    const counts = findDestination(destinations, destination);
    if (!counts) return `${formatDestination(destination)} does not exist`;
    return names.map((name) => `${counts[name]} ${counts[name] === 1 ? name.replace(/s$/, '') : name}`).join(' · ');
  }

  async browse(queue: Destination): Promise<Message[]> {
    const messages: Message[] = [];
    for await (const message of this.broker.connection.messaging.browse(queue)) messages.push(message);
    return messages;
  }

  async readTimeline(): Promise<void> {
    const page = await this.debugging.timeline({ limit: 2000 });
    if (this.timeline.at(-1)?.run === page.run) this.timeline.pop();
    this.timeline.push(page);
  }
}

/** `order 1` to `order 6`, say. */
export function numbered(noun: string, first: number, last: number): string[] {
  return Array.from({ length: last - first + 1 }, (_, index) => `${noun} ${first + index}`);
}

/** `order 3, order 4 (redelivered)`, or `nothing`. */
export function listed(messages: Message[]): string {
  const describe = (message: Message): string => labelOf(message) + (message.redeliveries > 0 ? ' (redelivered)' : '');
  return messages.map(describe).join(', ') || 'nothing';
}

function labelOf(message: Message): string {
  const body = decodeBody(message);
  if (body.type === 'map') return [...body.entries.values()].map(formatValue).join();
  return body.type === 'text' ? (body.text ?? '') : body.type;
}
