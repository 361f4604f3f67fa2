import { FrameImpl, type IRawFrameType, Parser } from '@stomp/stompjs';
import { MiB } from '../../../jms/limits';

// We use stompjs's parser and serializer without its Client, which trims and mis-unescapes header values,
// asks no receipt for a commit, and never reports an ERROR that answers a receipt.

export interface Frame {
  command: string;
  headers: Map<string, string>;
  body: Uint8Array;
}

export type Headers = Record<string, string | undefined>;

/** The parser needs over twenty bytes of memory for each byte of a frame. */
export const MAX_FRAME_BYTES = 32 * MiB;

/** A text body goes without `content-length`, which would make it a BytesMessage. */
export function encodeFrame(command: string, headers: Headers, body: string | Uint8Array = ''): Buffer {
  const given = Object.entries(headers).filter((header): header is [string, string] => header[1] !== undefined);
  const frame = FrameImpl.marshall({
    command,
    headers: Object.fromEntries(given),
    escapeHeaderValues: true,
    ...(typeof body === 'string' ? { body, skipContentLengthHeader: true } : { binaryBody: body }),
  });
  return typeof frame === 'string' ? Buffer.from(frame) : Buffer.from(frame);
}

const COMMANDS = new Set(['CONNECTED', 'MESSAGE', 'RECEIPT', 'ERROR']);
const ESCAPES: Record<string, string> = { '\\r': '\r', '\\n': '\n', '\\c': ':', '\\\\': '\\' };
const GARBLED =
  'STOMP cannot deliver a message whose text holds a NUL, or that has a property named content-length. ' +
  'Connect over OpenWire to see it.';

export class FrameReader {
  /**
   * Classic follows each frame with a line feed. Waiting for it exposes a frame that ended too early or too late,
   * before its damaged message is shown or acknowledged.
   */
  expectLineFeeds = false;

  private frames: IRawFrameType[] = [];
  private unconfirmed: IRawFrameType | undefined;
  private garbled = false;
  private bytesOfFrame = 0;
  private readonly parser = new Parser(
    (frame) => {
      this.garbled ||= this.unconfirmed !== undefined;
      this.unconfirmed = frame;
      if (!this.expectLineFeeds) this.confirm();
    },
    () => this.confirm(),
  );

  /** Yields the frames that the chunk completes, and throws where the stream stops making sense. */
  *read(chunk: Buffer): Generator<Frame> {
    this.bytesOfFrame += chunk.length;
    if (this.bytesOfFrame > MAX_FRAME_BYTES) {
      throw new Error(`A message is larger than ${MAX_FRAME_BYTES / MiB} MiB. Connect over OpenWire to see it.`);
    }
    this.parser.parseChunk(new Uint8Array(chunk).buffer);
    for (const { command = '', headers, binaryBody = new Uint8Array() } of this.frames.splice(0)) {
      if (!COMMANDS.has(command)) throw new Error(GARBLED);
      const unescape = (value: string): string =>
        command === 'CONNECTED' ? value : value.replace(/\\[rnc\\]/g, (escape) => ESCAPES[escape]!);
      // Of two headers with one name, the first counts.
      const entries = headers.toReversed().map(([name, value]) => [name, unescape(value)] as const);
      yield { command, headers: new Map([...new Map(entries)].reverse()), body: binaryBody };
    }
    if (this.garbled || (this.unconfirmed && chunk.at(-1) !== 0)) throw new Error(GARBLED);
  }

  private confirm(): void {
    if (this.unconfirmed && !this.garbled) this.frames.push(this.unconfirmed);
    this.unconfirmed = undefined;
    this.bytesOfFrame = 0;
  }
}

/**
 * A WebSocket message is one whole frame. Classic sends it as text, replacing the bytes that are not UTF-8 but
 * not the length that it states.
 */
export function withTrueLength(frame: Buffer): Buffer {
  const bodyStart = frame.indexOf('\n\n') + 2;
  if (bodyStart < 2) return frame;
  const head = frame.toString('latin1', 0, bodyStart);
  const bodyEnd = frame.lastIndexOf(0);
  if (bodyEnd < bodyStart) return frame;
  if (!/^content-length:/m.test(head) && frame.indexOf(0, bodyStart) < bodyEnd) throw new Error(GARBLED);
  const corrected = head.replace(/^content-length:.*$/m, `content-length:${bodyEnd - bodyStart}`);
  return Buffer.concat([Buffer.from(corrected, 'latin1'), frame.subarray(bodyStart)]);
}
