import { ByteReader, ByteWriter, malformed } from '../../jms/bytes';
import { readMap, writeMap } from '../../jms/primitives';
import { boolean, long, string, type TypedMap, type TypedValue } from '../../jms/values';
import { type Command, OPENWIRE_VERSION, type OutgoingCommand } from './commands';
import { MESSAGE_DISPATCH, readDispatch, writeDispatch } from './dispatches';
import * as f from './fields';
import { readByLayout, writeByLayout } from './layouts';
import { isMessageType, readMessage, writeMessage } from './messages';

const WIRE_FORMAT_INFO = 1;
const NULL_COMMAND = 0;
export const MAGIC = Buffer.from('ActiveMQ');

/** Decodes one frame, given without its size. Undefined for a null command. */
export function decodeCommand(frame: Uint8Array | ByteReader, version = OPENWIRE_VERSION): Command | undefined {
  const reader = frame instanceof ByteReader ? frame : new ByteReader(frame);
  const type = reader.byte();
  if (isMessageType(type)) return readMessage(reader, type, version);
  if (type === MESSAGE_DISPATCH) return readDispatch(reader, version);
  if (type === WIRE_FORMAT_INFO) return readWireFormatInfo(reader);
  if (type === NULL_COMMAND) return undefined;
  const command = readByLayout(reader, type, version);
  return command ?? { command: 'Unsupported', type, commandId: reader.int(), responseRequired: reader.boolean() };
}

/** Encodes a command as one frame, including the size prefix. */
export function encodeCommand(command: OutgoingCommand, version = OPENWIRE_VERSION): Buffer {
  const writer = new ByteWriter();
  writeCommand(writer, command, version);
  return writer.finish();
}

/** Appends one frame, with its size, or nothing if it throws. */
export function writeCommand(writer: ByteWriter, command: OutgoingCommand, version = OPENWIRE_VERSION): void {
  const start = writer.length;
  try {
    writer.int(0);
    if (command.command === 'MessageDispatch') writeDispatch(writer, command, version);
    else if (command.command === 'Message')
      writeMessage(writer, f.present(command.message ?? null, 'message'), command, version);
    else if (command.command === 'WireFormatInfo') writeWireFormatInfo(writer, command);
    else writeByLayout(writer, command, version);
    writer.intAt(start, writer.sizeFrom(start) - 4);
  } catch (error) {
    writer.discardFrom(start);
    throw error;
  }
}

function readWireFormatInfo(r: ByteReader): Command<'WireFormatInfo'> {
  if (!r.bytes(MAGIC.length).equals(MAGIC)) throw malformed('The greeting is not that of OpenWire.');
  const version = r.int();
  const bytes = f.bytes.read(r);
  const options = bytes ? readMap(new ByteReader(bytes)) : new Map<string, TypedValue>();
  return { command: 'WireFormatInfo', commandId: 0, responseRequired: false, version, options };
}

function writeWireFormatInfo(w: ByteWriter, { version, options }: OutgoingCommand<'WireFormatInfo'>): void {
  const map = new ByteWriter();
  writeMap(map, options ?? new Map<string, TypedValue>());
  w.byte(WIRE_FORMAT_INFO);
  w.bytes(MAGIC);
  w.int(version ?? OPENWIRE_VERSION);
  f.bytes.write(w, map.finish());
}

/**
 * Our side of the handshake, as a server or a client. Options are ANDed, so leaving out tight
 * encoding, the cache and stack traces turns them off for both sides.
 */
export function greeting(settings: { inactivityMs: number; maxFrameBytes: number }): OutgoingCommand<'WireFormatInfo'> {
  const options: TypedMap = new Map([
    ['TcpNoDelayEnabled', boolean(true)],
    ['MaxInactivityDuration', long(settings.inactivityMs)],
    // The misspelling is ActiveMQ's.
    ['MaxInactivityDurationInitalDelay', long(10_000)],
    ['MaxFrameSize', long(settings.maxFrameBytes)],
    ['ProviderName', string('JMS Workbench')],
  ]);
  return { command: 'WireFormatInfo', version: OPENWIRE_VERSION, options };
}
