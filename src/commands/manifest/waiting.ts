import type { Feature } from './feature';

export const waiting = {
  commands: {
    'jms.whyWaiting': { title: 'Why Is It Waiting?', rows: [{ on: 'waiting', group: '1_look@6' }] },
  },
} satisfies Feature;
