import { armedRows, describeArmed } from '../../tree/rows/debugger/breakpoints';
import { type Handlers, runCommand, type Target } from '../command';
import type { CommandId } from '../manifest';
import type { messageDebugger as feature } from '../manifest/debugger';
import { type Choice, pick } from '../ui/prompts';
import { breakpointCommands } from './breakpoints';
import { faultCommands } from './faults';
import { inspectionCommands } from './inspection';
import { pickDebuggee } from './pick';
import { stubCommands } from './stubs';

export const debuggerCommands: Handlers<typeof feature> = {
  ...inspectionCommands,
  ...breakpointCommands,
  ...faultCommands,
  ...stubCommands,

  async 'jms.clearDebugger'(context, target) {
    const { debugging } = await pickDebuggee(context, target);
    const { stubs } = await debugging.state();
    await debugging.clearAll();
    context.report.done(`Cleared all breakpoints${stubs.length > 0 ? ', faults and stubs' : ' and faults'}`);
  },

  async 'jms.showDebuggerMenu'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const state = await debugging.state();
    const choices: Choice<[CommandId, Target?]>[] = [
      {
        value: ['jms.clearDebugger'],
        label: state.stubs.length > 0 ? 'Clear Breakpoints, Faults and Stubs' : 'Clear Breakpoints and Faults',
        description: state.held.length > 0 ? 'and release what is held' : undefined,
        icon: 'close-all',
      },
      ...armedRows(connection, state).map(({ label, description, icon, target = {} }): Choice<[CommandId, Target]> => {
        const [verb, command] = undoingOf(target);
        return { value: [command, target], label: `${verb}: ${label}`, description, icon };
      }),
      { value: ['jms.showTimeline'], label: 'Show Timeline', icon: 'history' },
    ];
    await runCommand(...(await pick(choices, { title: describeArmed(state) || connection.name })));
  },
};

function undoingOf({ held, breakpoint, fault, stub }: Target): [verb: string, CommandId] {
  if (held) return ['Release', 'jms.releaseHeld'];
  if (breakpoint) return ['Remove', 'jms.removeBreakpoint'];
  if (stub) return ['Remove', 'jms.removeStub'];
  return fault ? ['Remove', 'jms.removeFault'] : ['Resume', 'jms.resumeQueue'];
}
