import { encodeBody } from '../../jms/body';
import type { Destination } from '../../jms/destination';
import { createMessage, formatMessageId, type Message } from '../../jms/message';
import { Placeholders } from '../../jms/placeholders';
import { encodeProperties } from '../../jms/properties';
import type { StubSettings } from '../../jms/testing';
import { boolean, int, long, string, type TypedValue } from '../../jms/values';
import { compileTemplate } from './template';

/** Makes the reply to a request, without its id. Throws if the request lacks what a template reads. */
export type ReplyMaker = (request: Message, destination: Destination) => Message;

/** Throws if a template is malformed. */
export function replyMaker({ body, properties, type }: StubSettings): ReplyMaker {
  const placeholders = new Placeholders();
  const text = body === null ? undefined : compileTemplate(body);
  const values = Object.entries(properties).map(([name, value]) => ({
    name,
    value: typeof value === 'string' ? compileTemplate(value) : typed(value),
  }));
  return (request, destination) => {
    placeholders.next();
    const entries = values.map(({ name, value }): [string, TypedValue] => [
      name,
      typeof value === 'function' ? string(value(request, placeholders)) : value,
    ]);
    return createMessage({
      destination,
      persistent: request.persistent,
      type,
      // Spring's and Camel's listeners answer by this rule, which suits both ways in which requesters match replies.
      correlationId: request.correlationId ?? formatMessageId(request.id),
      properties: encodeProperties(new Map(entries)),
      ...encodeBody(text ? { type: 'text', text: text(request, placeholders) } : { type: 'none' }),
    });
  };
}

function typed(value: number | boolean): TypedValue {
  if (typeof value === 'boolean') return boolean(value);
  if (!Number.isSafeInteger(value)) return { type: 'double', value };
  return value === (value | 0) ? int(value) : long(value);
}
