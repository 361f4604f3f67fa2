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
    if (this.buffered < 4) return undefined;
    const length = this.gather(4).readUInt32BE(this.offset) + 4;
    if (length - 4 > this.maxBytes) throw new FrameTooLarge(length - 4, this.maxBytes, this.arrived().subarray(4));
    // No memory is allocated for a frame until all its bytes have arrived.
    if (this.buffered < length) return undefined;
    const data = this.gather(length);
    const frame = data.subarray(this.offset + 4, (this.offset += length));
    this.buffered -= length;
    if (this.offset === data.length) {
      this.chunks.shift();
      this.offset = 0;
    }
    return frame;
  }

  /** Joins chunks until the first holds the next `length` bytes, and copies no more than those. */
  private gather(length: number): Buffer {
    const first = this.chunks[0]!;
    if (first.length - this.offset >= length) return first;
    const parts = [first.subarray(this.offset), ...this.chunks.slice(1)];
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
    this.offset = this.buffered = 0;
    this.skipping = size + 4;
    this.push(arrived);
  }

  private arrived(): Buffer {
    return this.gather(this.buffered).subarray(this.offset);
  }
}
