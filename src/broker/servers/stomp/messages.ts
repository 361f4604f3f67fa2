import { malformed } from '../../../jms/bytes';
import { JmsError } from '../../../jms/errors';
import { createMessage, type Message, type MessageId } from '../../../jms/message';
import { cutTo } from '../../../jms/wording';
import type { Frame } from '../../../wire/stomp/frames';
import { readBody, readHeaders, type ValueReader, writeBody, writeHeaders } from '../../../wire/stomp/messages';
import { fitting, type Names } from './names';
import { transformed } from './transformations';

// The server's side of the mapping in wire/stomp: it refuses bad values, and applies transformations.

export function toMessage(frame: Frame, id: MessageId, names: Names, now: number): Message {
  const target = frame.headers.get('destination');
  if (target === undefined) throw malformed('SEND received without a Destination specified!');
  const body = readBody(frame, declaredBodyType(frame));
  const destination = names.read(target);
  const reader: ValueReader = {
    text: (value, header) => fitting(header, value),
    number: wholeNumber,
    destination: (value, header) => (names.hasPrefix(value) ? names.read(fitting(header, value)) : undefined),
    // ActiveMQ passes on a `reply-to` that is no destination as a property.
    keepsPassedOver: true,
  };
  const fields = readHeaders('SEND', frame.headers, reader);
  return createMessage({ id, destination, timestamp: now, brokerInTime: now, ...fields, ...body });
}

export function numberHeader(headers: Frame['headers'], name: string, digits: number): number | undefined {
  const text = headers.get(name);
  return text === undefined ? undefined : wholeNumber(text, name, digits);
}

function wholeNumber(text: string, header: string, digits: number): number {
  if (/^[+-]?\d+$/.test(text) && Math.abs(Number(text)) < 10 ** digits) return Number(text);
  throw malformed(`The ${header} header must be a whole number of up to ${digits} digits, not "${cutTo(text, 40)}".`);
}

function declaredBodyType({ headers }: Frame): 'text' | 'bytes' | undefined {
  const transformation = headers.get('transformation') ?? '';
  if (/^jms-(map|object)-/.test(transformation) && !headers.has('content-length')) {
    throw new JmsError('JMSException', `Sending with transformation:${transformation} is not supported.`);
  }
  const type = headers.get('amq-msg-type')?.toLowerCase();
  if (type === undefined || type === 'text' || type === 'bytes') return type;
  throw malformed(`Unsupported message type '${cutTo(type, 40)}'`);
}

/** Map, stream and object bodies arrive empty, unless a transformation says otherwise. Throws on a damaged body. */
export function toFrame(message: Message, redelivered: boolean, names: Names, transformation?: string): Frame {
  const delivered = { ...message, redeliveries: Number(redelivered) };
  const addressing = { destination: names.write(message.destination) };
  const headers = writeHeaders('MESSAGE', delivered, addressing, (destination) => names.write(destination));
  const converted = transformed(message, transformation);
  if (converted) headers.set('transformation', converted.transformation);
  const content = writeBody(message) ?? converted?.text ?? '';
  const body = typeof content === 'string' ? Buffer.from(content) : content;
  // A NUL in text would end the frame early.
  if (message.bodyType === 'bytes' || body.includes(0)) headers.set('content-length', String(body.length));
  return { command: 'MESSAGE', headers, body };
}
