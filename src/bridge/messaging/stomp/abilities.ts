import { isUtf8 } from 'node:buffer';
import { decodeBody } from '../../../jms/body';
import { JmsError } from '../../../jms/errors';
import { MiB } from '../../../jms/limits';
import { type Message, payloadSize } from '../../../jms/message';
import { decodeProperties } from '../../../jms/properties';
import { RESERVED_HEADERS } from '../../../wire/stomp/messages';
import type { MessagingAction, ServerInfo } from '../messaging';
import { MAX_FRAME_BYTES } from './frames';
import { headersOf } from './messages';

const REMEDY = 'Connect over OpenWire (tcp:// or ssl://) instead.';

/** Whether the server is known to have Classic's extensions: browsing above all, which elsewhere consumes. */
export const isLikeClassic = ({ product }: ServerInfo): boolean =>
  product === 'ActiveMQ Classic' || product === 'JMS Workbench';

export function whyNot(action: MessagingAction, server: ServerInfo | undefined): string | undefined {
  if (action === 'copy') {
    return `STOMP delivers map, object and stream bodies as empty text, and every property as a string. ${REMEDY}`;
  }
  if (action === 'countDeliveries') return 'STOMP does not tell how often a message was delivered.';
  if (action === 'learnSentId') return 'STOMP does not tell a sender the id of its message.';
  if (action === 'returnUndelivered') return 'Over STOMP, every message that is returned counts a delivery.';
  if (action === 'send' || action === 'subscribe' || !server || isLikeClassic(server)) return undefined;
  const who = server.product === 'unknown' ? 'This server, as far as is known,' : 'Artemis';
  const lack = {
    browse: 'cannot browse over STOMP: looking would consume the messages',
    browseHeld: 'cannot browse over STOMP',
    receive: 'cannot hand out exactly one message over STOMP: others would be taken and flagged as redelivered',
    receiveInTransaction: 'cannot receive in a transaction over STOMP: a rollback would not give the message back',
    durable: "does not take ActiveMQ Classic's durable subscriptions over STOMP",
  };
  return `${who} ${lack[action]}. ${REMEDY}`;
}

export function checkAble(action: MessagingAction, server: ServerInfo): void {
  const reason = whyNot(action, server);
  if (reason) throw new JmsError('IllegalStateException', reason);
}

export function whyNotCarry(message: Message, server: ServerInfo | undefined, webSocket: boolean): string | undefined {
  const loss = lossInBody(message, server, webSocket) ?? lossInProperties(message) ?? lossInHeaders(message, server);
  return loss && `STOMP ${loss}. ${REMEDY}`;
}

const BEYOND_BMP = /[\ud800-\udfff]/;
/** Classic drops the socket if a frame exceeds these limits. */
const MAX_HEADER_BYTES = 10_000;
const MAX_PROPERTIES = 980;

function lossInBody(message: Message, server: ServerInfo | undefined, webSocket: boolean): string | undefined {
  if (message.bodyType === 'none') return 'would turn a message without a body into empty text';
  if (message.bodyType !== 'text' && message.bodyType !== 'bytes') return `cannot carry ${message.bodyType} bodies`;
  if (payloadSize(message) > MAX_FRAME_BYTES) return `is used for messages of up to ${MAX_FRAME_BYTES / MiB} MiB`;
  const body = decodeBody(message);
  if (body.type === 'bytes' && webSocket && !isUtf8(body.bytes))
    return 'over a WebSocket changes bytes that are not UTF-8';
  if (body.type !== 'text') return undefined;
  if (body.text === null) return 'would turn a text that was never set into empty text';
  if (body.text.includes('\0')) return 'would cut the text at its NUL character';
  if (!body.text.isWellFormed()) return 'cannot carry text with half a surrogate pair';
  if (BEYOND_BMP.test(body.text) && garblesEmoji(server)) {
    return 'on ActiveMQ before 5.18.6 and 6.1.4 makes text with emoji unreadable for Java';
  }
  return undefined;
}

function garblesEmoji(server: ServerInfo | undefined): boolean {
  if (server?.product !== 'ActiveMQ Classic') return false;
  const version = server.version ?? '';
  const fixedIn = version.startsWith('5.') ? '5.18.6' : '6.1.4';
  return !/^\d/.test(version) || version.localeCompare(fixedIn, 'en', { numeric: true }) < 0;
}

/** ActiveMQ takes a property of such a name as the header. */
const JMS_HEADER =
  /^JMS(X(GroupID|GroupSeq|DeliveryCount)|CorrelationID|DeliveryMode|Expiration|Priority|Redelivered|ReplyTo|Timestamp|Type)$/;

function lossInProperties(message: Message): string | undefined {
  const properties = decodeProperties(message);
  if (properties.size > MAX_PROPERTIES) return `cannot carry more than ${MAX_PROPERTIES} properties`;
  for (const [name, { type }] of properties) {
    if (type !== 'string') return `would turn the ${type} property "${name}" into a string`;
    if (RESERVED_HEADERS.has(name) || JMS_HEADER.test(name)) return `would take the property "${name}" for a header`;
    if (/^$|^\s|\s$|[:\\\r\n\0]|^__proto__$/.test(name)) return `cannot carry a property named "${name}"`;
  }
  return undefined;
}

function lossInHeaders(message: Message, server: ServerInfo | undefined): string | undefined {
  const { destination, replyTo, originalDestination, userId, priority } = message;
  if (originalDestination) return 'cannot carry the destination that a dead letter came from';
  if (userId !== null) return 'cannot carry JMSXUserID';
  if (priority < 0 || priority > 9) return `cannot carry the priority ${priority}`;
  if (replyTo && server && !isLikeClassic(server)) return 'cannot give this server a JMSReplyTo';
  for (const { name } of replyTo ? [destination, replyTo] : [destination]) {
    if (/^\s|\s$|[,?]/.test(name)) return `would take "${name}" for another destination`;
  }
  for (const [name, value = ''] of Object.entries(headersOf(message, server))) {
    if (value.includes('\0') || BEYOND_BMP.test(name + value)) return `garbles NUL and emoji, as in "${name}"`;
    // An escaped character takes two bytes.
    const bytes = Buffer.byteLength(name + value) + (value.match(/[\\:\r\n]/g)?.length ?? 0);
    if (bytes > MAX_HEADER_BYTES) return `cannot carry "${name}", which is longer than ${MAX_HEADER_BYTES} bytes`;
  }
  return undefined;
}
