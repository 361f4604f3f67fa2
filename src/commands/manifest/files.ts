import type { Feature } from './feature';

const MESSAGE_FILE = 'resourceFilename =~ /\\.jms\\.ya?ml$/i';

export const files = {
  // A message file stays YAML to the editor, so that it keeps its colours and other extensions' help.
  activationEvents: ['onLanguage:yaml'],
  commands: {
    'jms.sendFile': {
      title: 'Send Message File',
      icon: 'send',
      palette: MESSAGE_FILE,
      menus: {
        'editor/title': [{ when: MESSAGE_FILE, group: 'navigation' }],
        'explorer/context': [{ when: MESSAGE_FILE, group: '5_transfer@1' }],
      },
    },
    'jms.chooseFileConnection': { title: 'Choose Connection for Message File', palette: MESSAGE_FILE },
    'jms.newMessageFile': { title: 'New Message File' },
    'jms.export': { title: 'Export Messages', rows: [{ on: 'browse', group: '5_transfer@1' }] },
    'jms.import': {
      title: 'Import Messages',
      rows: [
        { on: 'send', group: '5_transfer@2' },
        { on: 'openSession', group: '5_transfer@2' },
      ],
      menus: { 'explorer/context': [{ when: 'resourceExtname == .jtb', group: '5_transfer@2' }] },
    },
  },
} satisfies Feature;
