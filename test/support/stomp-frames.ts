import { ByteWriter } from '../../src/jms/bytes.ts';
import { type Frame, type StompVersion, writeFrame } from '../../src/wire/stomp/frames.ts';

export function encodeFrame(frame: Frame, version: StompVersion): Buffer {
  const writer = new ByteWriter();
  writeFrame(writer, frame, version);
  return writer.finish();
}
