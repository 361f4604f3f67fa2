import * as z from 'zod';
import { formatMessageId } from '../../jms/message';
import { send as sendMessage } from '../sessions/send';
import { destination, duration } from './fields';
import { fromJson, messageInput } from './message-input';
import { defineOperation } from './operation';

export const send = defineOperation({
  name: 'send',
  description: 'Send one message to a queue or topic.',
  effect: 'changes',
  input: z.strictObject({
    destination,
    ...messageInput,
    timeToLive: duration.optional().describe('when it expires, as in 30s'),
  }),
  result: z.object({ id: z.string().nullable().describe('its JMSMessageID, if the protocol tells it') }),
  async run(connection, input, { signal }) {
    const message = fromJson(input, input.destination);
    const { last } = await sendMessage(connection, message, { timeToLive: input.timeToLive, signal });
    if (!last) throw signal!.reason;
    return { id: connection.messaging.whyNot('learnSentId') ? null : formatMessageId(last.id) };
  },
});
