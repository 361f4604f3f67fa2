import type { HeldMessage } from '../../jms/debugging';
import { formatDestination } from '../../jms/destination';
import { counted } from '../../jms/wording';
import { breakpointRow, heldRow, pausedRow } from '../../tree/rows/debugger/breakpoints';
import type { Handler, Target } from '../command';
import type { Context } from '../context';
import { pickDestination } from '../ui/pickers';
import { askForSelector } from '../ui/selector';
import { type Debuggee, pickAsRows, pickDebuggee } from './pick';

export const breakpointCommands = {
  async 'jms.addBreakpoint'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const destination = await pickDestination(connection, target, { title: 'Add Breakpoint', wildcards: true });
    const selector = target.selector ?? (await askForSelector(`Add Breakpoint on ${formatDestination(destination)}`));
    await debugging.addBreakpoint({ destination, selector: selector || null });
    context.report.done(`Added a breakpoint on ${formatDestination(destination)}`);
  },

  async 'jms.removeBreakpoint'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const { breakpoints } = await debugging.state();
    const { id } =
      target.breakpoint ??
      (await pickAsRows(
        breakpoints,
        (each) => breakpointRow(connection, each),
        'Remove Breakpoint',
        'There is no breakpoint.',
      ));
    await debugging.removeBreakpoint(id);
  },

  async 'jms.releaseHeld'(context, target) {
    const { debugging, held } = await pickHeld(context, target, 'Release Held Message');
    await debugging.resolveHeld(held.id, 'release');
  },

  async 'jms.stepHeld'(context, target) {
    const { debugging, held } = await pickHeld(context, target, 'Step to Next Message');
    await debugging.resolveHeld(held.id, 'step');
  },

  async 'jms.editHeld'(context, target) {
    const { connection, held } = await pickHeld(context, target, 'Edit Held Message');
    const message = await connection.browsing.load(held.source, held.message.key);
    if (!message) throw new Error('The message is no longer held.');
    context.panels.openHeld({ connectionId: connection.id, heldId: held.id, message });
  },

  async 'jms.dropHeld'(context, target) {
    const { debugging, held } = await pickHeld(context, target, 'Drop Held Message');
    const { message, copies } = held;
    const whom = copies > 1 ? `None of its ${counted(copies, 'subscriber')}` : 'No consumer';
    await context.report.confirm(
      `Drop 1 message from ${formatDestination(message.destination)}?`,
      'Drop',
      `${whom} will ever get ${message.id}. This cannot be undone.`,
    );
    await debugging.resolveHeld(held.id, 'drop');
    context.report.done('Dropped the message');
  },

  async 'jms.pauseQueue'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    await debugging.setPaused(await pickDestination(connection, target, { title: 'Pause Queue', kind: 'queue' }), true);
  },

  async 'jms.resumeQueue'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const { paused } = await debugging.state();
    const queue =
      target.destination ??
      (await pickAsRows(paused, (each) => pausedRow(connection, each), 'Resume Queue', 'No queue is paused.'));
    await debugging.setPaused(queue, false);
  },
} satisfies Record<string, Handler>;

async function pickHeld(context: Context, target: Target, title: string): Promise<Debuggee & { held: HeldMessage }> {
  const debuggee = await pickDebuggee(context, target);
  const { connection, debugging } = debuggee;
  const held =
    target.held ??
    (await pickAsRows(
      (await debugging.state()).held,
      (each) => heldRow(connection, each),
      title,
      'No message is held at a breakpoint.',
    ));
  return { ...debuggee, held };
}
