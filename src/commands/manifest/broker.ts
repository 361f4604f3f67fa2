import { type Feature, inTitle } from './feature';

const port = { type: 'integer', minimum: 1, maximum: 65535, restricted: true } as const;
const optionalPort = { ...port, minimum: 0, default: 0 };

export const broker = {
  // The extension activates at startup only to read `autoStart`, and to find the broker again after a reload.
  activationEvents: ['onStartupFinished'],
  commands: {
    'jms.startBroker': {
      title: 'Start Broker',
      icon: 'play',
      rows: [{ on: 'embedded', when: '!jms.brokerRuns', group: '6_manage@1', inline: 1 }],
      menus: inTitle('jms.explorer', 'navigation@1', '!jms.brokerRuns'),
    },
    'jms.restartBroker': {
      title: 'Restart Broker',
      icon: 'debug-restart',
      rows: [{ on: 'embedded', when: 'jms.brokerRuns', group: '6_manage@1', inline: 8 }],
    },
    'jms.stopBroker': {
      title: 'Stop Broker',
      icon: 'debug-stop',
      rows: [{ on: 'embedded', when: 'jms.brokerRuns', group: '6_manage@2', inline: 9 }],
    },
    'jms.resetBroker': {
      title: 'Reset Broker',
      rows: [{ on: 'embedded', group: '9_remove@1' }],
      menus: inTitle('jms.explorer', '6_broker@4'),
    },
    'jms.showLog': {
      title: 'Show Log',
      rows: [{ on: 'embedded', group: '6_manage@3' }],
      menus: inTitle('jms.explorer', '6_broker@1'),
    },
    'jms.revealDataFolder': {
      title: 'Reveal Data Folder',
      rows: [{ on: 'embedded', group: '6_manage@4' }],
      menus: inTitle('jms.explorer', '6_broker@2'),
    },
    'jms.openSettings': {
      title: 'Open Settings',
      rows: [{ on: 'embedded', group: '6_manage@5' }],
      menus: inTitle('jms.explorer', '6_broker@3'),
    },
    'jms.chooseBrokerConfig': {
      title: 'Choose Broker Configuration',
      rows: [
        { on: 'embedded', group: '6_manage@6' },
        { on: 'config', group: '6_manage@1' },
      ],
    },
    'jms.setBrokerLogin': { title: 'Set Broker Login' },
    'jms.copyBrokerUrl': {
      title: 'Copy Broker URL',
      icon: 'copy',
      rows: [{ on: 'connection', group: '7_copy@1', inline: 5 }],
    },
    'jms.copySpringProperty': { title: 'Copy Spring Property', rows: [{ on: 'embedded', group: '7_copy@2' }] },
    'jms.showBrokerMenu': { title: 'Show Broker Menu', palette: false },
  },
  settings: {
    'jms.broker.autoStart': {
      type: 'boolean',
      default: false,
      restricted: true,
      markdownDescription: 'Start the embedded broker when this workspace opens. It never does in Restricted Mode.',
    },
    'jms.broker.store': {
      type: 'string',
      default: 'shared',
      enum: ['shared', 'workspace'],
      enumDescriptions: [
        'One broker and one store for all your windows and the command line.',
        'A broker and a store for this workspace alone. Give it its own ports to run it beside another.',
      ],
      markdownDescription: 'Where the embedded broker keeps its messages.',
    },
    'jms.broker.like': {
      type: 'string',
      default: 'auto',
      enum: ['auto', 'classic', 'artemis'],
      enumDescriptions: [
        'Each client gets the behaviour of the broker that it was made for, unless a configuration file decides.',
        'ActiveMQ Classic for every client: order of arrival, and dead letters in ActiveMQ.DLQ.',
        'ActiveMQ Artemis for every client: priority order, and the queues DLQ and ExpiryQueue.',
      ],
      markdownDescription:
        'Whose behaviour the embedded broker has. It must agree with `#jms.broker.config#`, if that is set.',
    },
    'jms.broker.config': {
      type: 'string',
      default: '',
      restricted: true,
      markdownDescription:
        "Your team's `activemq.xml` or `broker.xml`, by an absolute path or one relative to the workspace. The embedded broker then behaves as it says. A port that you set here wins over the file's. [Choose a file](command:jms.chooseBrokerConfig).",
    },
    'jms.broker.defines': {
      type: 'object',
      default: {},
      additionalProperties: { type: 'string' },
      restricted: true,
      markdownDescription: 'Values for the `${…}` placeholders in `#jms.broker.config#`.',
    },
    'jms.broker.openWirePort': {
      ...port,
      default: 61616,
      markdownDescription: 'The port for ActiveMQ clients (`tcp://`).',
    },
    'jms.broker.stompEnabled': {
      type: 'boolean',
      default: true,
      restricted: true,
      markdownDescription: 'Also listen for STOMP clients, on `#jms.broker.stompPort#`.',
    },
    'jms.broker.stompPort': {
      ...port,
      default: 61613,
      markdownDescription: 'The port for STOMP clients. If it is taken, the broker starts without STOMP.',
    },
    'jms.broker.wsPort': {
      ...optionalPort,
      markdownDescription: 'The port for STOMP over WebSocket (`ws://`), or 0 for none.',
    },
    'jms.broker.allowedOrigins': {
      type: 'array',
      default: [],
      items: { type: 'string' },
      scope: 'machine',
      markdownDescription:
        'Origins beyond this machine whose pages may connect over WebSocket, as in `https://app.example.com`. A workspace cannot change this.',
    },
    'jms.broker.tlsPort': {
      ...optionalPort,
      markdownDescription:
        'The port for TLS with a development certificate (`ssl://`), or 0 for none. The log says where its trust store is.',
    },
    'jms.broker.deadLetterPrefix': {
      type: 'string',
      default: '',
      restricted: true,
      markdownDescription:
        'Gives each queue a dead-letter queue of its own: with `DLQ.`, that of `orders` is `DLQ.orders`. With neither prefix nor suffix, all share `ActiveMQ.DLQ`.',
    },
    'jms.broker.deadLetterSuffix': {
      type: 'string',
      default: '',
      restricted: true,
      markdownDescription:
        'Gives each queue a dead-letter queue of its own: with `.DLQ`, that of `orders` is `orders.DLQ`.',
    },
    'jms.broker.diskLimitMiB': {
      type: 'integer',
      default: 0,
      minimum: 0,
      restricted: true,
      markdownDescription:
        "The most that the store may hold, in MiB; a send beyond it is refused. 0 keeps the broker's own limit.",
    },
    'jms.broker.listenAddress': {
      type: 'string',
      default: '127.0.0.1',
      scope: 'machine',
      markdownDescription:
        'The address to listen on. `0.0.0.0` lets in an application in a container, and other machines too, so anything but loopback needs [a login](command:jms.setBrokerLogin). A workspace cannot change this.',
    },
  },
  contributes: {
    taskDefinitions: [{ type: 'jms', when: 'customExecutionSupported' }],
  },
} satisfies Feature;
