import type { Feature } from './feature';

export const destinations = {
  commands: {
    'jms.createQueue': {
      title: 'Create Queue',
      icon: 'add',
      rows: [{ on: 'createQueue', group: '4_create@1', inline: 1 }],
    },
    'jms.createTopic': {
      title: 'Create Topic',
      icon: 'add',
      rows: [{ on: 'createTopic', group: '4_create@1', inline: 1 }],
    },
    'jms.createDurable': {
      title: 'Create Durable Subscription',
      icon: 'add',
      rows: [
        { on: 'durables', group: '4_create@1', inline: 1 },
        { on: 'createDurable', group: '4_create@1' },
      ],
    },
    'jms.copyName': { title: 'Copy Name', palette: false, rows: [{ on: 'destination', group: '7_copy@1' }] },
    'jms.purge': { title: 'Purge', palette: false, rows: [{ on: 'purge', group: '9_remove@1' }] },
    'jms.purgeQueues': { title: 'Purge Queues', rows: [{ on: 'purgeQueues', group: '9_remove@1' }] },
    'jms.deleteDestination': { title: 'Delete Destination', rows: [{ on: 'deleteDestination', group: '9_remove@2' }] },
    'jms.removeDurable': { title: 'Remove Durable Subscription', rows: [{ on: 'removeDurable', group: '9_remove@2' }] },
  },
} satisfies Feature;
