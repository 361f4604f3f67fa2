import type { Feature } from './feature';

export const map = {
  commands: {
    'jms.showMap': { title: 'Show System Map', icon: 'map', rows: [{ on: 'connection', group: '1_look@6' }] },
  },
} satisfies Feature;
