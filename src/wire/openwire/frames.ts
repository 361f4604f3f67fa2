import { JmsError } from '../../jms/errors';
import { limits, MiB } from '../../jms/limits';

/** A dispatch wraps a message that was itself within the limit, and a dead letter gains properties. */
export const DISPATCH_BYTES = limits.frameBytes + MiB;

export class FrameTooLarge extends JmsError {
  readonly size: number;
  /** As much of the frame as has arrived, without its size. */
  readonly start: Buffer;

  constructor(size: number, limit: number, start: Buffer) {
    super('MessageFormatException', `A frame announces ${size} bytes; the limit is ${limit / MiB} MiB.`);
    this.size = size;
    this.start = start;
  }
}

/** Cuts a stream of bytes into OpenWire frames. */
export class FrameSplitter {
  maxBytes = DISPATCH_BYTES;
  private chunks: Buffer[] = [];
  private buffered = 0;
  /** Bytes needed before another look is worthwhile. Room for a frame is never claimed ahead of its bytes. */
  private needed = 4;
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

  /**
   * The next whole frame without its size, as a view of the pushed bytes. After it has thrown
   * FrameTooLarge it passes over that frame, keeping none of it.
   */
  next(): Buffer | undefined {
    if (this.buffered < this.needed) return undefined;
    if (this.chunks[0]!.length < this.needed) this.chunks = [Buffer.concat(this.chunks)];
    const data = this.chunks[0]!;
    const end = data.readUInt32BE(0) + 4;
    if (end - 4 > this.maxBytes) throw this.skip(end);
    if (data.length < end) {
      this.needed = end;
      return this.next();
    }
    this.needed = 4;
    this.buffered -= end;
    if (data.length === end) this.chunks.shift();
    else this.chunks[0] = data.subarray(end);
    return data.subarray(4, end);
  }

  private skip(length: number): FrameTooLarge {
    const arrived = Buffer.concat(this.chunks);
    this.chunks = [];
    this.buffered = 0;
    this.skipping = length;
    this.push(arrived);
    return new FrameTooLarge(length - 4, this.maxBytes, arrived.subarray(4));
  }
}
