import { isDeadLetterQueue } from '../tree/rows/destinations';
import type { Handlers } from './command';
import type { deadLetters as feature } from './manifest/dead-letters';
import { pickConnection, pickDestination } from './ui/pickers';

export const deadLetterCommands: Handlers<typeof feature> = {
  async 'jms.deadLetters'(context, target) {
    const title = 'Group Dead Letters';
    const connection = await pickConnection(context, target, {
      title,
      whyNot: ({ browsing, messaging }) => browsing.whyNot('queue') ?? messaging.whyNot('copy'),
    });
    const { destinations = [] } = target.destination ? {} : await connection.management.overview();
    const [only, another] = destinations.filter((counts) => counts.pending !== 0 && isDeadLetterQueue(counts));
    const destination = target.destination ?? (another ? undefined : only?.destination);
    const queue = await pickDestination(connection, { destination }, { title, kind: 'queue' });
    context.panels.show('dead-letters', 'Dead Letters', {
      connectionId: connection.id,
      queue,
      groupBy: { kind: 'cause' },
      within: [],
      selected: null,
      patches: [],
      rate: '20',
    });
  },
};
