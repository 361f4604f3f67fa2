import type { Feature } from './feature';

export const flows = {
  commands: {
    'jms.followMessage': {
      title: 'Follow a Message',
      icon: 'type-hierarchy-sub',
      rows: [
        { on: 'history', group: '1_look@6' },
        { on: 'embedded', when: 'jms.brokerRuns', group: '1_look@5' },
      ],
    },
  },
} satisfies Feature;
