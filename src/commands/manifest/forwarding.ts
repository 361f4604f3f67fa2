import type { Feature } from './feature';

export const forwarding = {
  commands: {
    'jms.forward': { title: 'Forward Messages', rows: [{ on: 'forward', group: '5_transfer@8' }] },
    'jms.stopForwarding': {
      title: 'Stop Forwarding',
      icon: 'debug-stop',
      rows: [{ on: ['rule', 'online'], group: '6_manage@1', inline: 1 }],
    },
    'jms.resumeForwarding': {
      title: 'Resume Forwarding',
      icon: 'play',
      rows: [{ on: ['rule', 'offline'], group: '6_manage@1', inline: 1 }],
    },
    'jms.removeForwarding': {
      title: 'Remove Forwarding Rule',
      icon: 'close',
      rows: [{ on: 'rule', group: '9_remove@1', inline: 9 }],
    },
  },
} satisfies Feature;
