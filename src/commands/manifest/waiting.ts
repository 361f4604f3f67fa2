import type { Feature } from './feature';

export const waiting = {
  commands: {
    'jms.whyWaiting': { title: 'Why Is It Waiting?' },
  },
} satisfies Feature;
