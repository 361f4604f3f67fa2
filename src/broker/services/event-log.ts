import { formatDestination } from '../../jms/destination';
import { formatMessageId } from '../../jms/message';
import { delayedFor } from '../../jms/schedule';
import { counted } from '../../jms/wording';
import type { Broker } from '../core';
import type { Log } from '../log';

/** Logs the events that a developer would look for afterwards. */
export function logEvents(broker: Broker, log: Log): void {
  let jobs = 0;
  for (const { head } of broker.features.schedulerSupport ? [] : broker.inspect.messages({ kind: 'scheduled' })) {
    if (!delayedFor(head)) jobs++;
  }
  if (jobs > 0) {
    log.write(
      'warn',
      `The scheduler is off. It keeps ${counted(jobs, 'scheduled message')} of an earlier run, undelivered, until a start with schedulerSupport="true".`,
    );
  }
  broker.listeners.add(
    [
      'connected',
      'disconnected',
      'client-id-set',
      'undeliverable',
      'durable-removed',
      'destination-removed',
      'store-failed',
    ],
    (event) => {
      switch (event.type) {
        case 'connected':
        case 'disconnected': {
          const { clientId, address, protocol, own } = event.connection;
          const how = event.type === 'connected' ? ` from ${address} over ${protocol}` : '';
          const why = event.type === 'disconnected' && event.cause ? `: ${event.cause.replace(/\.$/, '')}` : '';
          if (!own) log.write('info', `Client ${clientId} ${event.type}${how}${why}.`, 'connections');
          return;
        }
        case 'client-id-set':
          return log.write(
            'info',
            `Client ${event.formerClientId} is now ${event.connection.clientId}.`,
            'connections',
          );
        case 'undeliverable': {
          const what = `Message ${formatMessageId(event.message.id)} on ${formatDestination(event.message.destination)}`;
          const gone = event.redeliverAt === undefined ? 'dropped' : 'scheduled for redelivery';
          const outcome = event.movedTo ? `moved to ${formatDestination(event.movedTo)}` : gone;
          const rule = event.explanation ? ` (It ${event.explanation}.)` : '';
          return log.write('info', `${what} was ${outcome}: ${event.cause}${rule}`, 'dead letters');
        }
        case 'durable-removed':
          if (!event.replacedBy || event.durable.backlog.size === 0) return;
          return log.write(
            'warn',
            `Durable subscription ${event.durable.name} was changed to ${event.replacedBy}, which discarded ${event.durable.backlog.size} messages.`,
          );
        case 'destination-removed':
          if (event.explanation)
            log.write('info', `${formatDestination(event.destination)} ${event.explanation}.`, 'dead letters');
          return;
        case 'store-failed':
          return log.write('error', event.cause);
      }
    },
  );
}
