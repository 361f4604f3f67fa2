import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import { MiB } from '../../jms/limits';
import { messageOf } from '../../jms/errors';
import { type Address, ConnectError } from '../endpoint';
import { Emitter } from '../events';
import { formatAddress } from './dial';
import type { Inbox } from './inbox';
import { TIMED_OUT, timeouts, within } from './waiting';

/** How far a browse or a watch reads ahead before it lets the socket fill. */
const READ_AHEAD_BYTES = 8 * MiB;
/** More bytes than the keep-alives during one wait add up to. */
const KEEP_ALIVE_BYTES = 4096;

/** Lets one call end all the links of a `Messaging`. */
export function newLifetime(): { lifetime: AbortSignal; close(): Promise<void> } {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const close = async (): Promise<void> => closing.abort(new ConnectError('lost', 'The connection was disconnected.'));
  return { lifetime: closing.signal, close };
}

/** What a session needs of a link, whatever it delivers. */
export type AnyLink = Pick<Link<never>, 'onDidLose' | 'isOpen' | 'checkOpen' | 'lose' | 'close'>;

/** One socket to a broker, in any protocol: its pending requests, its keep-alives and its closing. */
export abstract class Link<Delivery> {
  private readonly losses = new Emitter<Error>();
  private readonly requests = new Map<string | number, PromiseWithResolvers<void>>();
  /** Each consumer's inbox, by the consumer's id. */
  protected readonly inboxes = new Map<string | number, Inbox<Delivery>>();
  private pulse: NodeJS.Timeout | undefined;
  private ending: Promise<void> | undefined;
  private failure: Error | undefined;

  readonly onDidLose = this.losses.event;

  /** The link is lost when `lifetime` aborts. */
  constructor(
    protected readonly socket: Socket,
    readonly address: Address,
    lifetime: AbortSignal | undefined,
  ) {
    const abort = (): void => void this.lose('it was disconnected');
    lifetime?.addEventListener('abort', abort);
    socket.on('error', (error) => this.lose(messageOf(error), error));
    socket.on('close', () => {
      lifetime?.removeEventListener('abort', abort);
      this.lose('the broker closed it');
    });
  }

  /** Disconnects cleanly, and resolves when the broker has released our transactions and unacknowledged messages. */
  protected abstract disconnect(): Promise<void>;

  get isOpen(): boolean {
    return !this.failure;
  }

  checkOpen(): void {
    if (this.failure) throw this.failure;
  }

  /** Never fails. */
  close(): Promise<void> {
    return (this.ending ??= this.end());
  }

  /** Drops the socket, which makes the broker roll back our transaction and requeue our unacknowledged messages. */
  lose(reason: string, cause?: unknown): Error {
    if (this.failure) return this.failure;
    const text = `The connection to ${formatAddress(this.address)} ended: ${reason.replace(/\.$/, '')}.`;
    const failure = (this.failure = new ConnectError('lost', text, { cause }));
    clearInterval(this.pulse);
    this.socket.destroy();
    for (const request of this.requests.values()) request.reject(failure);
    for (const inbox of this.inboxes.values()) inbox.fail(failure);
    if (!this.ending) this.losses.fire(failure);
    return failure;
  }

  /** Waits for a delivery. A large one may take longer than `ms`, for as long as its bytes keep coming. */
  async poll(inbox: Inbox<Delivery>, ms: number, signal?: AbortSignal): Promise<Delivery | typeof TIMED_OUT> {
    for (;;) {
      const before = this.socket.bytesRead;
      const delivery = await inbox.take(ms, signal);
      if (delivery !== TIMED_OUT || this.socket.bytesRead - before <= KEEP_ALIVE_BYTES) return delivery;
    }
  }

  /** Waits for a delivery that the broker is known to be sending. */
  async expect(inbox: Inbox<Delivery>, signal?: AbortSignal): Promise<Delivery> {
    const delivery = await this.poll(inbox, timeouts.answer, signal);
    if (delivery !== TIMED_OUT) return delivery;
    throw this.lose(`the broker sent nothing for ${timeouts.answer / 1000} s`);
  }

  /** For a link that serves one reader: call it whenever that reader's inbox grows or shrinks. */
  throttle(inbox: Inbox<Delivery>): void {
    if (inbox.bytes > READ_AHEAD_BYTES && !this.ending) this.socket.pause();
    else this.socket.resume();
  }

  /** Resolves on `answer(id)`. With no answer in time we cannot know the broker's state, so the link is lost. */
  protected async answerTo(id: string | number, ms: number, signal?: AbortSignal): Promise<void> {
    this.checkOpen();
    const request = Promise.withResolvers<void>();
    this.requests.set(id, request);
    try {
      if ((await within(request.promise, ms, signal)) !== TIMED_OUT) return;
      throw this.lose(`the broker did not answer within ${Math.round(ms / 1000)} s; it may be full or stuck`);
    } finally {
      this.requests.delete(id);
    }
  }

  protected answer(id: string | number, refusal?: Error): void {
    const request = this.requests.get(id);
    if (refusal) request?.reject(refusal);
    else request?.resolve();
  }

  /**
   * Counts keep-alive intervals rather than time, so that a stalled or sleeping computer does not time the broker out.
   */
  protected startKeepAlive(everyMs: number, silentBeatsAllowed: number, beat: () => void): void {
    let [bytesRead, silent] = [-1, 0];
    this.pulse = setInterval(() => {
      const { socket } = this;
      silent = socket.bytesRead === bytesRead && !socket.isPaused() ? silent + 1 : 0;
      bytesRead = socket.bytesRead;
      if (silent > silentBeatsAllowed) this.lose('the broker has fallen silent');
      else beat();
    }, everyMs);
  }

  private async end(): Promise<void> {
    // Let `ending` be set before anything can fail.
    await Promise.resolve();
    this.socket.resume();
    if (!this.failure) await within(this.disconnect(), timeouts.close).catch(() => {});
    this.lose('it was closed');
  }
}
