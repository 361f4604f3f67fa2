import { formatDestination } from '../../jms/destination';
import { formatMessageId } from '../../jms/message';
import { isOwn } from '../core/clients';
import type { Broker } from '../core/model';
import type { Log } from '../log';

/** Logs the events that a developer would look for afterwards. */
export function logEvents(broker: Broker, log: Log): void {
  broker.listeners.push((event) => {
    switch (event.type) {
      case 'connected': {
        const { clientId, link } = event.client;
        if (!isOwn(event.client))
          log.write('info', `Client ${clientId} connected from ${link.address} over ${link.protocol}.`);
        return;
      }
      case 'disconnected':
        if (isOwn(event.client)) return;
        return log.write(
          'info',
          `Client ${event.client.clientId} disconnected${event.cause ? `: ${event.cause}` : ''}.`,
        );
      case 'dead': {
        const what = `Message ${formatMessageId(event.message.id)} on ${formatDestination(event.message.destination)}`;
        const fate = event.movedTo ? `moved to ${formatDestination(event.movedTo)}` : 'dropped';
        return log.write('info', `${what} was ${fate}: ${event.cause}`);
      }
      case 'durable-removed':
        if (!event.replacedBy || event.discarded === 0) return;
        return log.write(
          'warn',
          `Durable subscription ${event.durable.name} was changed to ${event.replacedBy}, which discarded ${event.discarded} messages.`,
        );
      case 'store-failed':
        return log.write('error', event.error.message);
      default:
    }
  });
}
