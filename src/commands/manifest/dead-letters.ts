import type { Feature } from './feature';

export const deadLetters = {
  commands: {
    'jms.deadLetters': {
      title: 'Group Dead Letters',
      icon: 'group-by-ref-type',
      rows: [{ on: 'deadLetters', group: '1_look@4', inline: 0 }],
    },
  },
} satisfies Feature;
