import { type Feature, inTitle } from './feature';

export const messageDebugger = {
  commands: {
    'jms.showTimeline': {
      title: 'Show Timeline',
      icon: 'history',
      rows: [
        { on: 'timeline', group: '1_look@4' },
        { on: 'embedded', when: 'jms.brokerRuns', group: '1_look@4', inline: 2 },
      ],
      menus: inTitle('jms.explorer', 'navigation@3', 'jms.brokerRuns'),
    },
    'jms.showMessageHistory': {
      title: 'Show Message History',
      rows: [{ on: 'history', group: '1_look@5' }],
    },
    'jms.openListedMessage': { title: 'Open Message', palette: false },
    'jms.explainFinding': { title: 'Explain Finding', palette: false, rows: [{ on: 'finding', group: '1_look@1' }] },
    'jms.dismissFinding': {
      title: 'Dismiss Finding',
      icon: 'close',
      palette: false,
      rows: [{ on: 'finding', group: '9_remove@1', inline: 9 }],
    },
    'jms.renameApplication': {
      title: 'Rename Application',
      icon: 'edit',
      rows: [{ on: 'renamable', group: '6_manage@1', inline: 1 }],
    },
    'jms.rollBackClient': {
      title: 'Roll Back from Outside',
      icon: 'discard',
      rows: [{ on: 'clientTransaction', group: '3_session@1', inline: 1 }],
    },

    'jms.addBreakpoint': {
      title: 'Add Breakpoint',
      rows: [
        { on: 'breakable', group: '6_debug@1' },
        { on: 'embedded', when: 'jms.brokerRuns', group: '6_debug@1' },
      ],
    },
    'jms.removeBreakpoint': {
      title: 'Remove Breakpoint',
      icon: 'close',
      rows: [{ on: 'breakpoint', group: '9_remove@1', inline: 9 }],
    },
    'jms.releaseHeld': {
      title: 'Release Held Message',
      icon: 'debug-continue',
      rows: [{ on: 'held', group: '6_debug@1', inline: 1 }],
    },
    'jms.stepHeld': {
      title: 'Step to Next Message',
      icon: 'debug-step-over',
      rows: [{ on: 'held', group: '6_debug@2', inline: 2 }],
    },
    'jms.editHeld': { title: 'Edit Held Message', icon: 'edit', rows: [{ on: 'held', group: '6_debug@3', inline: 3 }] },
    'jms.dropHeld': {
      title: 'Drop Held Message',
      icon: 'trash',
      rows: [{ on: 'held', group: '9_remove@1', inline: 9 }],
    },
    'jms.pauseQueue': { title: 'Pause Queue', rows: [{ on: 'pausable', group: '6_debug@2' }] },
    'jms.resumeQueue': {
      title: 'Resume Queue',
      icon: 'debug-continue',
      rows: [{ on: 'paused', group: '6_debug@2', inline: 0 }],
    },

    'jms.injectFault': {
      title: 'Inject Fault',
      rows: [
        { on: 'faultable', group: '6_debug@3' },
        { on: 'embedded', when: 'jms.brokerRuns', group: '6_debug@3' },
      ],
    },
    'jms.removeFault': {
      title: 'Remove Fault',
      icon: 'close',
      rows: [{ on: 'fault', group: '9_remove@1', inline: 9 }],
    },
    'jms.addStub': {
      title: 'Add Stub',
      rows: [
        { on: 'breakable', group: '6_debug@5' },
        { on: 'embedded', when: 'jms.brokerRuns', group: '6_debug@5' },
      ],
    },
    'jms.removeStub': { title: 'Remove Stub', icon: 'close', rows: [{ on: 'stub', group: '9_remove@1', inline: 9 }] },
    'jms.cutConnection': { title: 'Cut Connection', rows: [{ on: 'cuttable', group: '6_debug@4' }] },
    'jms.crashBroker': {
      title: 'Crash Broker',
      rows: [{ on: 'embedded', when: 'jms.brokerRuns', group: '6_debug@4' }],
    },
    'jms.clearDebugger': {
      title: 'Clear Breakpoints and Faults',
      icon: 'close-all',
      rows: [{ on: 'armed', group: '9_remove@1', inline: 9 }],
    },
    'jms.showDebuggerMenu': { title: 'Show Debugger Menu', palette: false },
  },
} satisfies Feature;
