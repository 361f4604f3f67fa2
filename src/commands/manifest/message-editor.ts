import type { Feature } from './feature';

const IS_MESSAGE_FILE = 'resourceFilename =~ /\\.jms\\.ya?ml$/i';

export const messageEditor = {
  commands: {
    'jms.openInMessageEditor': {
      title: 'Open in Message Editor',
      icon: 'mail',
      menus: {
        'editor/title': [{ when: IS_MESSAGE_FILE, group: 'navigation' }],
        'explorer/context': [{ when: IS_MESSAGE_FILE, group: 'navigation@30' }],
      },
    },
    'jms.reopenDraft': { title: 'Reopen Closed Draft' },
  },
} satisfies Feature;
