import { type Feature, inTitle } from './feature';

const paragraphs = (...texts: string[]): string => texts.join('\n');

export const views = {
  commands: {
    'jms.filter': {
      title: 'Filter Destinations',
      icon: 'filter',
      menus: inTitle('jms.explorer', 'navigation@5', 'jms.connected && !jms.filtered'),
    },
    'jms.clearFilter': {
      title: 'Clear Filter',
      icon: 'filter-filled',
      palette: 'jms.filtered',
      menus: inTitle('jms.explorer', 'navigation@5', 'jms.filtered'),
    },
  },
  contributes: {
    viewsWelcome: [
      {
        view: 'jms.explorer',
        contents: paragraphs(
          'Start a broker that your JMS application can use in place of ActiveMQ, with no change to its code.',
          '[Start Broker](command:jms.startBroker)',
          'Or work on an ActiveMQ that is already running.',
          '[Add Connection](command:jms.addConnection)',
          'New here? [Get started](command:jms.getStarted) with a first Java message.',
        ),
      },
      {
        view: 'jms.sessions',
        when: 'jms.connected',
        contents: paragraphs(
          'Send and receive by hand, and see what is uncommitted or unacknowledged.',
          '[Begin Transaction](command:jms.beginTransaction)',
          'Or [open a session](command:jms.openSession) in another mode, or [subscribe to a topic](command:jms.subscribe).',
        ),
      },
      {
        view: 'jms.sessions',
        when: '!jms.connected',
        contents: 'Transactions, sessions and subscribers that you open by hand appear here.',
      },
    ],
  },
} satisfies Feature;
