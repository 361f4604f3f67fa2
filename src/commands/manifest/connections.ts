import { type Feature, inTitle } from './feature';

const text = (description: string): object => ({ type: 'string', description });
const STORE = 'A PEM, PKCS#12 or JKS file. A relative path starts at the workspace folder.';

export const MCP_PROVIDER_ID = 'jms.mcp';

export const connections = {
  contributes: { mcpServerDefinitionProviders: [{ id: MCP_PROVIDER_ID, label: 'JMS Workbench' }] },
  commands: {
    'jms.addConnection': { title: 'Add Connection', icon: 'plug', menus: inTitle('jms.explorer', 'navigation@4') },
    'jms.connect': {
      title: 'Connect',
      icon: 'plug',
      palette: 'jms.hasExternal',
      rows: [
        { on: ['external', 'disconnected'], group: '6_manage@1', inline: 1 },
        { on: ['external', 'connecting'], group: '6_manage@1' },
      ],
    },
    'jms.disconnect': {
      title: 'Disconnect',
      icon: 'debug-disconnect',
      palette: 'jms.hasExternal',
      rows: [
        { on: ['external', 'connected'], group: '6_manage@2', inline: 9 },
        { on: ['external', 'connecting'], group: '6_manage@2', inline: 9 },
      ],
    },
    'jms.editConnection': {
      title: 'Edit Connection',
      icon: 'edit',
      palette: 'jms.hasExternal',
      rows: [{ on: 'external', group: '6_manage@3', inline: 8 }],
    },
    'jms.testConnection': {
      title: 'Test Connection',
      palette: 'jms.hasExternal',
      rows: [{ on: 'external', group: '6_manage@4' }],
    },
    'jms.removeConnection': {
      title: 'Remove Connection',
      palette: 'jms.hasExternal',
      rows: [{ on: 'external', group: '9_remove@1' }],
    },
    'jms.countByBrowsing': {
      title: 'Count by Browsing',
      icon: 'symbol-number',
      palette: 'jms.hasExternal',
      rows: [{ on: 'uncounted', group: '1_look@9', inline: 9 }],
    },
  },
  settings: {
    'jms.connections': {
      type: 'array',
      default: [],
      restricted: true,
      markdownDescription:
        "External brokers, as [Add Connection](command:jms.addConnection) saves them. A workspace's list is added to yours. Passwords are kept in VS Code's secret storage, each for one address and user.",
      items: {
        type: 'object',
        required: ['name', 'url'],
        additionalProperties: false,
        properties: {
          name: text('What the sidebar and every confirmation call it.'),
          url: text('tcp://, ssl://, stomp://, stomp+ssl://, ws://, wss:// or failover:(…).'),
          user: text('The user name. Its password is asked for when you connect.'),
          readOnly: { type: 'boolean', description: 'Nothing is sent, consumed or deleted.' },
          jolokia: {
            type: 'object',
            required: ['url'],
            additionalProperties: false,
            properties: {
              url: text('As in http://localhost:8161/api/jolokia.'),
              user: text("The web console's user name."),
            },
          },
          tls: {
            type: 'object',
            additionalProperties: false,
            properties: {
              trustStore: text(`Certificates to trust in place of the system's. ${STORE}`),
              keyStore: text(`The client certificate. ${STORE}`),
              keyFile: text('The key of a PEM client certificate, if it has a file of its own.'),
              serverName: text("The name in the broker's certificate, where a tunnel makes it differ from the host."),
            },
          },
        },
      },
    },
    'jms.agents.allowChanges': {
      type: 'boolean',
      default: false,
      scope: 'machine',
      markdownDescription:
        "Let the editor's AI agents send, consume, move and delete messages, and arm faults. Otherwise they can only look. They never change a read-only connection. Only your user settings can turn this on.",
    },
  },
} satisfies Feature;
