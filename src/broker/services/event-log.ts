import { formatDestination } from '../../jms/destination';
import { formatMessageId } from '../../jms/message';
import { isOwn } from '../core/clients';
import type { Broker } from '../core/model';
import type { Log } from '../log';

/** Logs the events that a developer would look for afterwards. */
export function logEvents(broker: Broker, log: Log): void {
  broker.listeners.add(['connected', 'disconnected', 'dead', 'durable-removed', 'store-failed'], (event) => {
    switch (event.type) {
      case 'connected':
      case 'disconnected': {
        const { clientId, link } = event.client;
        const how = event.type === 'connected' ? ` from ${link.address} over ${link.protocol}` : '';
        const why = event.type === 'disconnected' && event.cause ? `: ${event.cause.replace(/\.$/, '')}` : '';
        if (!isOwn(event.client)) log.write('info', `Client ${clientId} ${event.type}${how}${why}.`, 'connections');
        return;
      }
      case 'dead': {
        const what = `Message ${formatMessageId(event.message.id)} on ${formatDestination(event.message.destination)}`;
        const fate = event.movedTo ? `moved to ${formatDestination(event.movedTo)}` : 'dropped';
        return log.write('info', `${what} was ${fate}: ${event.cause}`, 'dead letters');
      }
      case 'durable-removed':
        if (!event.replacedBy || event.discarded === 0) return;
        return log.write(
          'warn',
          `Durable subscription ${event.durable.name} was changed to ${event.replacedBy}, which discarded ${event.discarded} messages.`,
        );
      case 'store-failed':
        return log.write('error', event.error.message);
    }
  });
}
