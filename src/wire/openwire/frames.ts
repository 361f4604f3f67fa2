import { ByteReader } from '../../jms/bytes';
import { JmsError } from '../../jms/errors';
import { limits, MiB } from '../../jms/limits';
import { formatLimit } from '../format-limit';

/**
 * The limit for dispatches is higher: one wraps a message that may be at the limit, and a dead letter gains properties.
 */
export const DISPATCH_BYTES = limits.frameBytes + MiB;

export class FrameTooLarge extends JmsError {
  readonly size: number;
  /** As much of the frame as has arrived, without its size. */
  readonly start: Buffer;

  constructor(size: number, limit: number, start: Buffer) {
    super('MessageFormatException', `A frame announces ${size} bytes; the limit is ${formatLimit(limit)}.`);
    this.size = size;
    this.start = start;
  }
}

/** Cuts a stream of bytes into OpenWire frames. */
export class FrameSplitter {
  maxBytes = DISPATCH_BYTES;
  private chunks: Buffer[] = [];
  /** How many bytes of the first chunk have been consumed. */
  private offset = 0;
  private buffered = 0;
  private skipping = 0;
  private reader: ByteReader | undefined;

  /** Whether part of a frame is waiting for its rest. */
  get midFrame(): boolean {
    return this.buffered > 0;
  }

  push(chunk: Buffer): void {
    const skipped = Math.min(this.skipping, chunk.length);
    this.skipping -= skipped;
    if (skipped === chunk.length) return;
    this.chunks.push(skipped > 0 ? chunk.subarray(skipped) : chunk);
    this.buffered += chunk.length - skipped;
  }

  /** The next whole frame without its size, as a view of the pushed bytes. Throws FrameTooLarge until `skip` is called. */
  next(): Buffer | undefined {
    const reader = this.nextReader();
    return reader?.bytes(reader.remaining);
  }

  /** As `next`, without a buffer for each frame. The reader is valid until the next call. */
  nextReader(): ByteReader | undefined {
    if (this.buffered < 4) return undefined;
    const size = this.read(0, 4).int() >>> 0;
    if (size > this.maxBytes) throw new FrameTooLarge(size, this.maxBytes, this.arrived().subarray(4));
    // No memory is allocated for a frame until all its bytes have arrived.
    if (this.buffered < size + 4) return undefined;
    const reader = this.read(4, size + 4);
    this.offset += size + 4;
    this.buffered -= size + 4;
    if (this.offset === reader.buffer.length) {
      this.chunks.shift();
      this.offset = 0;
      this.reader = undefined;
    }
    return reader;
  }

  /** A reader of this range of the bytes that are not yet consumed. */
  private read(start: number, end: number): ByteReader {
    const chunk = this.gather(end);
    if (this.reader?.buffer !== chunk) this.reader = new ByteReader(chunk);
    return this.reader.select(this.offset + start, this.offset + end);
  }

  /** Joins chunks until the first holds the next `length` bytes, and copies no more than those. */
  private gather(length: number): Buffer {
    const first = this.chunks[0]!;
    return first.length - this.offset >= length ? first : this.join(length);
  }

  private join(length: number): Buffer {
    const parts = [this.chunks[0]!.subarray(this.offset), ...this.chunks.slice(1)];
    const rest: Buffer[] = [];
    let left = length;
    for (const part of parts) {
      if (part.length > left) rest.push(part.subarray(left));
      left = Math.max(0, left - part.length);
    }
    this.chunks = [Buffer.concat(parts, length), ...rest];
    this.offset = 0;
    return this.chunks[0]!;
  }

  /** Discards a frame that is too large, without buffering it. */
  skip({ size }: FrameTooLarge): void {
    const arrived = this.arrived();
    this.chunks = [];
    this.reader = undefined;
    this.offset = this.buffered = 0;
    this.skipping = size + 4;
    this.push(arrived);
  }

  private arrived(): Buffer {
    return this.gather(this.buffered).subarray(this.offset);
  }
}
