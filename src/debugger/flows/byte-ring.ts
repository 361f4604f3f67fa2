/**
 * The latest bytes that were added, in one buffer of a fixed size. Copying bytes here is cheaper than keeping their
 * message, which would pin the network chunk that it arrived in.
 */
export class ByteRing {
  private readonly size: number;
  private allocated: Buffer | undefined;
  /** Positions count up for ever. A position's place in the buffer is the remainder after division by its size. */
  private end = 0;
  private endPlace = 0;

  constructor(size: number) {
    this.size = size;
  }

  /** Allocating this much makes V8 collect all garbage, so a broker that gets no message is spared it. */
  private get buffer(): Buffer {
    return (this.allocated ??= Buffer.allocUnsafeSlow(this.size));
  }

  /** Returns the position of the bytes. They are never split across the end of the buffer. */
  add(bytes: Uint8Array): number {
    const room = this.buffer.length - this.endPlace;
    if (bytes.length > room) {
      this.end += room;
      this.endPlace = 0;
    }
    const position = this.end;
    this.buffer.set(bytes, this.endPlace);
    this.end += bytes.length;
    this.endPlace += bytes.length;
    return position;
  }

  /** Whether the bytes at this position have not been overwritten. */
  has(position: number): boolean {
    return position >= this.end - this.buffer.length;
  }

  /** A view that is valid until the next `add`. */
  read(position: number, length: number): Buffer {
    const place = position % this.buffer.length;
    return this.buffer.subarray(place, place + length);
  }

  /** The bytes as a string with one character for each. */
  readLatin1(position: number, length: number): string {
    const place = position % this.buffer.length;
    return this.buffer.toString('latin1', place, place + length);
  }
}
