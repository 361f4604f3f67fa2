import { type Feature, inTitle } from './feature';

export const sessions = {
  commands: {
    'jms.beginTransaction': {
      title: 'Begin Transaction',
      icon: 'git-commit',
      rows: [{ on: 'openSession', group: '3_session@1' }],
      menus: inTitle('jms.sessions', 'navigation@1'),
    },
    'jms.openSession': {
      title: 'Open Session',
      icon: 'add',
      rows: [{ on: 'openSession', group: '3_session@2' }],
      menus: inTitle('jms.sessions', 'navigation@2'),
    },
    'jms.receive': {
      title: 'Receive Message',
      icon: 'arrow-down',
      rows: [
        { on: 'receive', group: '2_message@4', inline: 2 },
        { on: 'session', group: '2_message@4', inline: 2 },
      ],
    },
    'jms.receiveWithSelector': {
      title: 'Receive with Selector',
      rows: [
        { on: 'receive', group: '2_message@5' },
        { on: 'session', group: '2_message@5' },
      ],
    },
    'jms.commit': { title: 'Commit', icon: 'check', rows: [{ on: 'transacted', group: '3_session@1', inline: 3 }] },
    'jms.rollBack': {
      title: 'Roll Back',
      icon: 'discard',
      rows: [{ on: 'transacted', group: '3_session@2', inline: 4 }],
    },
    'jms.acknowledge': {
      title: 'Acknowledge',
      icon: 'check',
      rows: [{ on: 'clientAcknowledge', group: '3_session@1', inline: 3 }],
    },
    'jms.recover': {
      title: 'Recover',
      icon: 'discard',
      rows: [{ on: 'clientAcknowledge', group: '3_session@2', inline: 4 }],
    },
    'jms.closeSession': {
      title: 'Close Session',
      icon: 'close',
      rows: [{ on: 'session', group: '9_remove@1', inline: 9 }],
    },
    'jms.restoreSends': {
      title: 'Restore Sends',
      icon: 'redo',
      rows: [{ on: 'keptSends', group: '3_session@1', inline: 1 }],
    },
    'jms.discardSends': {
      title: 'Discard Sends',
      icon: 'trash',
      rows: [{ on: 'keptSends', group: '9_remove@1', inline: 9 }],
    },
    'jms.showTransactionMenu': { title: 'Show Transaction Menu', palette: false },
    'jms.openSessionMessage': { title: 'Open Message', palette: false },

    'jms.subscribe': {
      title: 'Subscribe',
      icon: 'bell',
      rows: [{ on: 'subscribe', group: '3_session@1', inline: 2 }],
      menus: inTitle('jms.sessions', 'navigation@3'),
    },
    'jms.subscribeWithSelector': {
      title: 'Subscribe with Selector',
      rows: [{ on: 'subscribe', group: '3_session@2' }],
    },
    'jms.subscribeDurably': { title: 'Subscribe Durably', rows: [{ on: 'subscribeDurably', group: '3_session@3' }] },
    'jms.goOffline': {
      title: 'Take Subscriber Offline',
      icon: 'debug-pause',
      rows: [{ on: ['subscriber', 'online'], group: '3_session@1', inline: 1 }],
    },
    'jms.goOnline': {
      title: 'Bring Subscriber Online',
      icon: 'play',
      rows: [
        { on: ['subscriber', 'offline'], group: '3_session@1', inline: 1 },
        { on: 'resumable', group: '3_session@1', inline: 1 },
      ],
    },
    'jms.closeSubscriber': {
      title: 'Close Subscriber',
      icon: 'close',
      rows: [{ on: 'subscriber', group: '9_remove@1', inline: 9 }],
    },
    'jms.unsubscribe': { title: 'Unsubscribe', rows: [{ on: 'durableSubscriber', group: '9_remove@2' }] },
  },
} satisfies Feature;
