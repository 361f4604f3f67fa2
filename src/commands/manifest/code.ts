import type { CommandSpec, Feature } from './feature';

const IN_SOURCE = 'jms.hasPlaces && resourceExtname =~ /^\\.(java|kt|xml)$/';

const onRows = (position: number): CommandSpec['rows'] =>
  (['destination', 'consumer', 'finding'] as const).map((on) => ({ on, group: `1_look@${position}` }));

export const code = {
  commands: {
    'jms.goToListener': { title: 'Go to Listener', rows: onRows(8) },
    'jms.goToSender': { title: 'Go to Sender', rows: onRows(9) },
    'jms.sendTestMessage': { title: 'Send Test Message', palette: IN_SOURCE },
    'jms.debugMessage': { title: 'Debug This Message', palette: false },
    'jms.chooseCodeConnection': { title: 'Choose Broker for Code Lenses' },
    'jms.goToCode': { title: 'Go to Code', palette: false },
    'jms.runLensAction': { title: 'Run Code Lens', palette: false },
  },
  settings: {
    'jms.code.lenses': {
      type: 'boolean',
      default: true,
      markdownDescription:
        'Show a lens with live counts and actions above each place in the code that sends or listens.',
    },
    'jms.code.profile': {
      type: 'string',
      default: '',
      markdownDescription:
        "The Spring profile whose settings give the `${…}` names in the code, or several with commas between. If empty, the profiles that the project's own settings activate.",
    },
  },
} satisfies Feature;
