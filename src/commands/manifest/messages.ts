import type { PageName } from '../../webview/protocol/requests';
import { type Feature, inTitle } from './feature';

/** The pages that come back after a reload. */
export const PAGE_NAMES: PageName[] = [
  'editor',
  'browser',
  'viewer',
  'timeline',
  'experiment',
  'dead-letters',
  'flow',
  'map',
];

export const messages = {
  activationEvents: PAGE_NAMES.map((name) => `onWebviewPanel:jms.${name}`),
  commands: {
    'jms.browse': { title: 'Browse Messages', icon: 'list-flat', rows: [{ on: 'browse', group: '1_look@1' }] },
    'jms.browseRecent': { title: 'Browse Recent Messages', rows: [{ on: 'recent', group: '1_look@2' }] },
    'jms.watch': { title: 'Watch Live', icon: 'eye', rows: [{ on: 'watch', group: '1_look@3' }] },
    'jms.sendMessage': {
      title: 'Send Message',
      icon: 'send',
      rows: [
        { on: 'send', group: '2_message@1', inline: 1 },
        { on: 'session', group: '2_message@1', inline: 1 },
        { on: 'openSession', group: '2_message@1' },
      ],
      menus: inTitle('jms.explorer', 'navigation@2', 'jms.connected'),
    },
    'jms.sendRequest': { title: 'Send Request', rows: [{ on: 'send', group: '2_message@3' }] },
    'jms.sendText': {
      title: 'Send Text',
      rows: [
        { on: 'send', group: '2_message@2' },
        { on: 'session', group: '2_message@2' },
      ],
    },
  },
} satisfies Feature;
