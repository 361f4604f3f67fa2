import type { ByteWriter } from '../../jms/bytes';
import { SLICE_MS } from '../../jms/clock';
import { JmsError, messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import type { ClientProbe } from '../../jms/testing';
import { SocketWriter } from '../../wire/socket-writer';
import type { Connection, Transport } from '../core';
import type { Log } from '../log';
import { type Channel, HANDSHAKE_MS, HANDSHAKE_TOO_SLOW } from './channel';
import { isLoopbackHost } from '../../system/loopback';

/** With this many bytes unsent, the client is congested and nothing more is dispatched to its consumers. */
const CONGESTED_BYTES = MiB;
/** A congested client still gets answers. If this many pile up, it keeps asking and never reads, and is cut off. */
const UNREAD_ANSWER_BYTES = 8 * MiB;
const STALL_WARNING_MS = 10_000;
const GOODBYE_MS = 2000;

/**
 * A pool of write buffers that the socket has finished with. A new one for each write would load the garbage collector.
 */
const spareWriters: SocketWriter[] = [];
const SPARE_WRITERS = 8;

function keepForReuse(writer: SocketWriter): void {
  if (spareWriters.length >= SPARE_WRITERS || writer.capacity > 2 * CONGESTED_BYTES) return;
  writer.discardFrom(0);
  spareWriters.push(writer);
}

/** What one protocol does with a connection. */
export interface Protocol {
  /** If `push` or `handleNext` throws, only this connection is closed. */
  push(chunk: Buffer): void;
  /** Handles one frame. Returns false if no whole frame has arrived. */
  handleNext(): boolean;
  /** Whether part of a frame is waiting for its rest. */
  readonly midFrame: boolean;
}

/** One client's socket, whatever it speaks: buffered writing, time-outs, and an end that is logged with its cause. */
export class Peer implements Transport {
  readonly protocol: string;
  readonly address: string;
  readonly secure: boolean;
  readonly certificateSubject: string | undefined;
  /** Set by the protocol once the core has accepted the client. */
  connection: Connection | undefined;
  /** Set by a protocol that can ask its client how far it has got. */
  probe: ClientProbe | undefined;

  private readonly log: Log;
  private readonly socket: Channel;
  private pending: SocketWriter | undefined;
  /** Set while congested: how much was unsent when that began. */
  private stall: { bytes: number; warning: NodeJS.Timeout } | undefined;
  private handshake: NodeJS.Timeout | undefined;
  private readonly timers: NodeJS.Timeout[] = [];
  private wrote = false;
  private heard = false;
  private ending = false;
  private cause: string | undefined;

  constructor(log: Log, socket: Channel, protocol: string) {
    this.log = log;
    this.socket = socket;
    this.protocol = protocol;
    this.secure = socket.encrypted ?? false;
    this.certificateSubject = socket.certificateSubject;
    this.address = `tcp://${socket.remoteAddress}:${socket.remotePort}`;
  }

  start(protocol: Protocol): void {
    const { socket } = this;
    this.handshake = setTimeout(() => this.cut(HANDSHAKE_TOO_SLOW), HANDSHAKE_MS);
    socket.on('data', (chunk: Buffer) => {
      this.heard = true;
      this.guarded(() => protocol.push(chunk));
      this.handleFrames(protocol, SLICE_MS);
    });
    socket.on('error', (error) => (this.cause ??= messageOf(error)));
    socket.on('close', () => {
      // A client may close right after its last frames, while they still wait for their turn.
      this.handleFrames(protocol, Infinity);
      if (protocol.midFrame && !this.ending) this.warn('was lost in the middle of a frame');
      this.ending = true;
      for (const timer of [...this.timers, this.handshake, this.stall?.warning]) clearTimeout(timer);
      this.connection?.close('unknown', this.cause ?? 'its socket closed without a goodbye');
    });
  }

  /** Stops reading when the time is used up, and goes on after the other clients have had their turn. */
  private handleFrames(protocol: Protocol, forMs: number): void {
    const endsAt = Date.now() + forMs;
    this.guarded(() => {
      while (!this.ending && protocol.handleNext()) {
        if (Date.now() <= endsAt) continue;
        this.socket.pause();
        return void setImmediate(() => {
          this.socket.resume();
          this.handleFrames(protocol, forMs);
        });
      }
    });
  }

  private guarded(work: () => void): void {
    try {
      if (!this.ending) work();
    } catch (error) {
      this.logIfFault(error as Error);
      this.cut(messageOf(error));
    }
  }

  /** True once nothing more can reach the client. */
  get ended(): boolean {
    return this.ending || !this.socket.writable;
  }

  get congested(): boolean {
    return this.ending || this.stall !== undefined || (this.pending?.sizeFrom(0) ?? 0) > CONGESTED_BYTES;
  }

  handshakeDone(): void {
    clearTimeout(this.handshake);
    this.socket.onAccepted?.();
  }

  /** What is written here goes out in one piece, when the current turn of the event loop ends. */
  get writer(): ByteWriter {
    if (this.pending) return this.pending;
    process.nextTick(this.flush);
    return (this.pending = spareWriters.pop() ?? new SocketWriter());
  }

  /** Writes one whole frame, which over a WebSocket is a message of its own. */
  writeFrame(write: (writer: ByteWriter) => void): void {
    if (!this.socket.writeMessage) return write(this.writer);
    if (this.ending) return;
    const writer = new SocketWriter();
    write(writer);
    this.socket.writeMessage(writer.pieces());
    this.afterWrite(false);
  }

  /** Calls `beat` whenever nothing was written for a whole interval, so the longest silence is two. */
  keepAlive(everyMs: number, beat: () => void): void {
    this.every(everyMs, () => {
      if (!this.wrote && !this.congested) beat();
      // The heartbeat itself does not count as a write, or only every other one would be sent.
      process.nextTick(() => (this.wrote = false));
    });
  }

  /** A client on this machine is never dropped for silence: it may be paused in a debugger. */
  expectInput(withinMs: number): void {
    if (isLoopbackHost(this.socket.remoteAddress ?? '')) return;
    this.every(withinMs, () => {
      if (!this.heard) this.cut(`it was silent for more than ${withinMs} ms`);
      this.heard = false;
    });
  }

  cut(cause: string): void {
    if (!this.ending) this.warn(`was closed: ${cause}`);
    this.ending = true;
    this.cause ??= cause;
    this.socket.destroy();
  }

  /** Handles no more input, sends what is waiting, and closes. With a cause, it is logged. */
  end(cause?: string): void {
    if (this.ending) return;
    if (cause) this.warn(`was closed: ${cause}`);
    this.cause = cause;
    this.flush();
    this.ending = true;
    this.socket.end();
    this.timers.push(setTimeout(() => this.socket.destroy(), GOODBYE_MS));
  }

  /** Logs why a command or frame was refused. */
  refused(what: string, error: Error): void {
    this.logIfFault(error);
    this.warn(`had its ${what} refused: ${error.message}`);
  }

  /** Logs any error other than a JmsError, since that is a bug in the broker. */
  private logIfFault(error: Error): void {
    if (!(error instanceof JmsError)) this.log.write('error', `The broker failed: ${error.stack}`);
  }

  /** Logs a sentence about this connection. `what` continues "The STOMP connection from … ". */
  warn(what: string): void {
    const who = this.connection ? `${this.connection.info.clientId} at ${this.address}` : this.address;
    this.log.write('warn', `The ${this.protocol} connection from ${who} ${what.replace(/\.$/, '')}.`);
  }

  private every(ms: number, run: () => void): void {
    this.timers.push(setInterval(run, Math.min(Math.max(ms, 10), 2 ** 31 - 1)));
  }

  private readonly flush = (): void => {
    const { socket, pending } = this;
    this.pending = undefined;
    if (!pending || this.ending) return;
    const wasCongested = pending.sizeFrom(0) > CONGESTED_BYTES;
    const pieces = pending.pieces();
    const last = pieces.pop()!;
    for (const piece of pieces) socket.write(piece);
    socket.write(last, (error) => error || keepForReuse(pending));
    this.afterWrite(wasCongested);
  };

  private afterWrite(wasCongested: boolean): void {
    const { socket } = this;
    this.wrote = true;
    const unsent = socket.writableLength;
    if (this.stall) {
      if (unsent > this.stall.bytes + UNREAD_ANSWER_BYTES) this.cut('it keeps sending and never reads the answers');
    } else if (unsent > CONGESTED_BYTES) {
      const warning = setTimeout(() => this.warn('is not reading; its messages wait for it'), STALL_WARNING_MS);
      this.stall = { bytes: unsent, warning };
      socket.once('drain', () => this.resume());
    } else if (wasCongested) {
      this.resume();
    }
  }

  private resume(): void {
    clearTimeout(this.stall?.warning);
    this.stall = undefined;
    this.connection?.resume();
  }
}
