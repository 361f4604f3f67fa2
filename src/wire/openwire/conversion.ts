import { deflateSync } from 'node:zlib';
import { decodeBodyOrBytes, encodeBody, type EncodedBody } from '../../jms/body';
import { limits } from '../../jms/limits';
import type { Message } from '../../jms/message';
import { decodeProperties, encodeProperties, hasCoreProperties } from '../../jms/properties';

export function isInOpenWireFormat(message: Message): boolean {
  return message.bodyFormat === undefined && !hasCoreProperties(message);
}

/** The message for an OpenWire reader. Only what arrived in Artemis Core's format is encoded anew. */
export function inOpenWireFormat(message: Message): Message {
  if (isInOpenWireFormat(message)) return message;
  const properties = hasCoreProperties(message) ? encodeProperties(decodeProperties(message)) : message.properties;
  return { ...message, properties, ...(message.bodyFormat === 'core' && convertBody(message)) };
}

function convertBody(message: Message): EncodedBody {
  const body = encodeBody(decodeBodyOrBytes(message));
  // Text can take half as much again in UTF-8, which a client would refuse as too large a frame.
  const tooLarge = body.content !== null && body.content.length > limits.frameBytes;
  return tooLarge ? { ...body, content: deflateSync(body.content, { level: 1 }), compressed: true } : body;
}
