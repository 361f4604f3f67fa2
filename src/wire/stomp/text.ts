import { isAscii, isUtf8 } from 'node:buffer';
import { ByteReader, ByteWriter, modifiedUtf8Length } from '../../jms/bytes';
import { allocate } from '../../system/allocate';

// Between STOMP's UTF-8 and a text body in OpenWire's format: a length, then Java's modified UTF-8. The two encodings
// differ only in NUL and in characters of four bytes, so most text needs no decoding. The rest is decoded in slices,
// since one string of a large body would take twice its size.

const SLICE_BYTES = 65_536;
/** NUL, and the first byte of each character of four bytes. */
const DIFFERING_BYTES = [0, 0xf0, 0xf1, 0xf2, 0xf3, 0xf4];

/** `withRoom` is the same text behind four bytes that may be overwritten. */
export function utf8ToTextBody(utf8: Buffer, withRoom?: Buffer): Buffer {
  const isSame = isAscii(utf8)
    ? !utf8.includes(0)
    : isUtf8(utf8) && !DIFFERING_BYTES.some((byte) => utf8.includes(byte));
  if (isSame && withRoom) {
    withRoom.writeInt32BE(utf8.length);
    return withRoom;
  }
  const length = isSame ? utf8.length : sumOf(utf8Slices(utf8), modifiedUtf8Length);
  // `utf` makes room for more than it writes of a short text.
  const writer = new ByteWriter(4 + length + (isSame ? 0 : 3 * 1024));
  writer.int(length);
  if (isSame) writer.bytes(utf8);
  else for (const slice of utf8Slices(utf8)) writer.utf(slice);
  return writer.finish();
}

/** Throws on a damaged body. A text that was never set is empty. */
export function textBodyToUtf8(content: Uint8Array): Buffer {
  const reader = new ByteReader(content);
  const modified = reader.bytes(Math.max(0, reader.int()));
  if (isUtf8(modified)) return modified;
  const utf8 = allocate(sumOf(modifiedUtf8Slices(modified), (slice) => Buffer.byteLength(slice)));
  let at = 0;
  for (const slice of modifiedUtf8Slices(modified)) at += utf8.write(slice, at);
  return utf8;
}

function* utf8Slices(bytes: Buffer): Generator<string> {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  for (let at = 0; at < bytes.length; at += SLICE_BYTES)
    yield decoder.decode(bytes.subarray(at, at + SLICE_BYTES), { stream: true });
  yield decoder.decode();
}

function* modifiedUtf8Slices(bytes: Buffer): Generator<string> {
  const reader = new ByteReader(bytes);
  while (reader.remaining > 0) {
    let end = Math.min(reader.offset + SLICE_BYTES, bytes.length);
    // A slice must not end inside a character, which has at most six bytes.
    for (let left = 5; left > 0 && continuesCharacter(bytes, end); left--) end++;
    yield reader.utf(end - reader.offset);
  }
}

/** Whether a continuation byte stands here, or the second half of a surrogate pair. */
function continuesCharacter(bytes: Buffer, at: number): boolean {
  const isSurrogate = (place: number, half: number): boolean =>
    bytes[place] === 0xed && bytes[place + 1]! >> 4 === half;
  return (bytes[at]! & 0xc0) === 0x80 || (isSurrogate(at - 3, 0xa) && isSurrogate(at, 0xb));
}

function sumOf(slices: Iterable<string>, lengthOf: (slice: string) => number): number {
  let sum = 0;
  for (const slice of slices) sum += lengthOf(slice);
  return sum;
}
