import { malformed } from '../../jms/bytes';
import { limits, MiB } from '../../jms/limits';

/** Cuts a stream of bytes into OpenWire frames. */
export class FrameSplitter {
  private chunks: Buffer[] = [];
  private buffered = 0;
  /** Bytes needed before another look is worthwhile. Room for a frame is never claimed ahead of its bytes. */
  private needed = 4;

  /** Whether part of a frame is waiting for its rest. */
  get midFrame(): boolean {
    return this.buffered > 0;
  }

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.buffered += chunk.length;
  }

  /** The next whole frame without its size, as a view of the pushed bytes. Throws on an impossible size. */
  next(): Buffer | undefined {
    if (this.buffered < this.needed) return undefined;
    if (this.chunks[0]!.length < this.needed) this.chunks = [Buffer.concat(this.chunks)];
    const data = this.chunks[0]!;
    const size = data.readInt32BE(0);
    if (size < 1 || size > limits.frameBytes) {
      throw malformed(`A frame announces ${size >>> 0} bytes; the limit is ${limits.frameBytes / MiB} MiB.`);
    }
    const end = size + 4;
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
}
