import type { Cancel } from '../../jms/clock';
import { formatDestination, isAdvisory, isTemporary, isTopic } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import { type Message, payloadSize } from '../../jms/message';
import { OWN_CONNECTION_PREFIX } from '../../jms/overview';
import { MESSAGE_OVERHEAD_BYTES } from '../../jms/pinned-bytes';
import { publicKey } from '../../jms/public-keys';
import { compileSelector, type Selector } from '../../jms/selector';
import { AWAITED_DELAY_MS, type Stub, STUB_PROTOCOL, type StubSettings } from '../../jms/testing';
import { cutTo, formatNumber } from '../../jms/wording';
import type { History } from '../history/history';
import type { ClientConnection, ClientConsumer, DebuggedBroker } from '../ports';
import { type ReplyMaker, replyMaker } from './reply';

// A stub is a client inside the broker, with a connection and a consumer of its own. So the history, the flows and the
// findings see it as they would see a real responder.

const CONNECTION_PREFIX = `${OWN_CONNECTION_PREFIX}stub-`;
const PREFETCH = 100;
const MOST_STUBS = 1000;
/** While the late replies of all stubs take this much memory, further requests stay unacknowledged. */
const LATE_BYTES = 32 * MiB;

interface ArmedStub {
  stub: Stub;
  selector: Selector | undefined;
  makeReply: ReplyMaker;
  connection: ClientConnection;
  consumer: ClientConsumer;
  /** The requests that were dispatched to it and are not yet handled. */
  inbox: { request: Message; key: number }[];
}

interface LateReply {
  from: ArmedStub;
  reply: Message;
  dueAt: number;
  cancel: Cancel;
}

export class Stubs {
  private readonly broker: DebuggedBroker;
  private readonly history: History;
  private readonly changed: () => void;
  /** Oldest first. */
  private armed: ArmedStub[] = [];
  private readonly late = new Set<LateReply>();
  private lateBytes = 0;
  private lastId = 0;
  private lastSequence = 0;

  constructor(broker: DebuggedBroker, history: History, changed: () => void) {
    this.broker = broker;
    this.history = history;
    this.changed = changed;
  }

  list(): Stub[] {
    return this.armed.map(({ stub }) => stub);
  }

  get hasReplyDueSoon(): boolean {
    for (const { from } of this.late) if (from.stub.delayMs < AWAITED_DELAY_MS) return true;
    return false;
  }

  add(settings: StubSettings): Stub {
    const { destination, body, properties, type, replyTo, delayMs, never } = settings;
    if (isAdvisory(destination) || isTemporary(destination)) {
      const problem = `A stub cannot consume from ${formatDestination(destination)}. Name a queue or topic of an application.`;
      throw new JmsError('InvalidDestinationException', problem);
    }
    if (this.armed.length >= MOST_STUBS) {
      throw new JmsError('ResourceAllocationException', `There can be ${formatNumber(MOST_STUBS)} stubs at most.`);
    }
    const selector = compileSelector(settings.selector ?? '');
    const makeReply = replyMaker(settings);
    const number = ++this.lastId;
    const checked = { destination, selector: selector?.text ?? null, body, properties, type, replyTo, delayMs, never };
    const stub = { ...checked, id: publicKey(this.broker.id, number), hits: 0, description: describe(checked) };

    // Message ids begin with the connection's id, so it must differ from those of the broker's earlier runs.
    const connectionId = `${CONNECTION_PREFIX}${this.broker.clock.now()}-${number}:1`;
    const clientId = `stub ${number} on ${cutTo(destination.name, 100)}`;
    const connection = this.broker.connect(
      { connectionId, clientId, userName: null, password: null, faultTolerant: false },
      { protocol: STUB_PROTOCOL, address: 'the broker', congested: false, cut: () => this.removeSoon(stub.id) },
    );
    try {
      const inbox: ArmedStub['inbox'] = [];
      const onMessage = (request: Message, key: number): void => {
        // A listener must not call the broker while that dispatches.
        if (inbox.push({ request, key }) === 1) this.broker.clock.soon(() => this.work(armed));
      };
      const consumer = connection.session(1).createConsumer(
        {
          id: `${connectionId}:1:1`,
          destination,
          selector: stub.selector,
          subscriptionName: null,
          browser: false,
          exclusive: false,
          noLocal: false,
          retroactive: false,
          // The dispatcher prefers a higher priority, and a client's is 127 at most. So the newest stub comes first.
          priority: 127 + number,
          credit: { prefetch: PREFETCH },
          redelivery: 'broker',
        },
        { onMessage, onEnd: () => {} },
      );
      const armed = { stub, selector, makeReply, connection, consumer, inbox };
      this.armed.push(armed);
    } catch (error) {
      connection.close('none');
      throw error;
    }
    this.changed();
    return stub;
  }

  /** Without an id, removes all of them. Their late replies are never sent. */
  remove(id?: string): void {
    const leaving = this.armed.filter(({ stub }) => id === undefined || stub.id === id);
    this.armed = this.armed.filter((each) => !leaving.includes(each));
    for (const late of this.late) if (leaving.includes(late.from)) this.forget(late);
    for (const { connection, inbox } of leaving) {
      inbox.length = 0;
      connection.close('none');
    }
    this.changed();
  }

  /** Brings the late replies that much nearer, and returns how many that has sent. */
  advanceTime(ms: number): number {
    for (const armed of this.armed) this.work(armed);
    const now = this.broker.clock.now();
    let sent = 0;
    for (const late of [...this.late].sort((a, b) => a.dueAt - b.dueAt)) {
      this.forget(late);
      if (late.dueAt - ms > now) {
        this.sendAt(late.from, late.reply, late.dueAt - ms);
      } else {
        this.send(late.from, late.reply);
        sent++;
      }
    }
    return sent;
  }

  private removeSoon(id: string): void {
    this.broker.clock.soon(() => this.remove(id));
  }

  private work(armed: ArmedStub): void {
    const { stub, inbox, consumer } = armed;
    while (inbox.length > 0 && (stub.delayMs === 0 || this.lateBytes < LATE_BYTES)) {
      const { request, key } = inbox.shift()!;
      try {
        this.answer(armed, request);
        consumer.acknowledge([key], undefined, () => {});
      } catch (error) {
        // A real responder would throw, and its request would become a dead letter too.
        consumer.reject([key], `The stub could not reply: ${messageOf(error)}`, () => {});
      }
    }
  }

  private answer(armed: ArmedStub, request: Message): void {
    const { stub, makeReply } = armed;
    // Every stub on a topic gets its own copy.
    if (isTopic(request.destination) && this.newestFor(request) !== armed) return;
    stub.hits++;
    this.changed();
    const destination = request.replyTo ?? stub.replyTo;
    // Stubs that answered each other's replies might never stop.
    if (stub.never || request.id.producerId.connectionId.startsWith(CONNECTION_PREFIX)) return;
    if (!destination) {
      const about = {
        clientId: armed.connection.info.clientId,
        destination: request.destination,
        messageId: request.id,
      };
      return this.history.note('dropped', 'not answered, since it has no JMSReplyTo', about);
    }
    const reply = makeReply(request, destination);
    if (stub.delayMs > 0) this.sendAt(armed, reply, this.broker.clock.now() + stub.delayMs);
    else this.send(armed, reply);
  }

  private newestFor(request: Message): ArmedStub | undefined {
    return this.armed.findLast(
      ({ stub, selector }) =>
        this.broker.inspect.covers(stub.destination, request.destination) && (selector?.matches(request) ?? true),
    );
  }

  private sendAt(from: ArmedStub, reply: Message, dueAt: number): void {
    const { clock } = this.broker;
    const cancel = clock.after(dueAt - clock.now(), () => {
      this.forget(late);
      this.send(from, reply);
    });
    const late = { from, reply, dueAt, cancel };
    this.late.add(late);
    this.lateBytes += payloadSize(reply) + MESSAGE_OVERHEAD_BYTES;
  }

  private forget(late: LateReply): void {
    late.cancel();
    this.late.delete(late);
    if (this.lateBytes >= LATE_BYTES) this.broker.clock.soon(() => this.armed.forEach((armed) => this.work(armed)));
    this.lateBytes -= payloadSize(late.reply) + MESSAGE_OVERHEAD_BYTES;
  }

  private send({ connection }: ArmedStub, reply: Message): void {
    const { connectionId, clientId } = connection.info;
    const producerId = { connectionId, sessionId: 1, value: 1 };
    const id = { producerId, sequence: ++this.lastSequence, brokerSequence: 0, text: null };
    const { destination } = reply;
    const noteFailure = (error: unknown): void => {
      if (!error) return;
      this.history.note('dropped', `the reply was not sent: ${messageOf(error)}`, { clientId, destination });
    };
    try {
      connection.send({ ...reply, id, timestamp: this.broker.clock.now() }, undefined, noteFailure);
    } catch (error) {
      noteFailure(error);
    }
  }
}

function describe({ destination, selector, body, replyTo, delayMs, never }: StubSettings): string {
  const reply = [
    body === null ? 'replies without a body' : `replies ${cutTo(body.replaceAll(/\s+/g, ' '), 80)}`,
    delayMs > 0 && `after ${formatNumber(delayMs)} ms`,
    replyTo && `to ${formatDestination(replyTo)} unless the request has a JMSReplyTo`,
  ];
  const requests = `${formatDestination(destination)}${selector ? ` where ${selector}` : ''}`;
  return `${requests}: ${never ? 'never replies' : reply.filter(Boolean).join(' ')}`;
}
