import { ByteWriter } from '../jms/bytes';
import { MiB } from '../jms/limits';

/** A body of this size is not copied. For a smaller one a copy is cheaper than another piece. */
const LARGE_BYTES = MiB / 2;

/** Collects what goes to a socket. It only refers to large bodies, so read it with `pieces`, not with `finish`. */
export class SocketWriter extends ByteWriter {
  /** Each large body, and the place among the other bytes that it belongs at. */
  private readonly bodies: { at: number; bytes: Uint8Array }[] = [];

  override body(bytes: Uint8Array): void {
    if (bytes.length < LARGE_BYTES) this.bytes(bytes);
    else this.bodies.push({ at: this.length, bytes });
  }

  override sizeFrom(start: number): number {
    let size = this.length - start;
    for (const { at, bytes } of this.bodies) if (at > start) size += bytes.length;
    return size;
  }

  override discardFrom(start: number): void {
    this.length = start;
    while (this.bodies.length > 0 && this.bodies.at(-1)!.at > start) this.bodies.pop();
  }

  pieces(): Uint8Array[] {
    const rest = this.finish();
    if (this.bodies.length === 0) return [rest];
    const pieces = this.bodies.flatMap(({ at, bytes }, i) => [rest.subarray(this.bodies[i - 1]?.at ?? 0, at), bytes]);
    return [...pieces, rest.subarray(this.bodies.at(-1)!.at)];
  }
}
