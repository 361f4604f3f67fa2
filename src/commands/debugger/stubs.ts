import { compileTemplate } from '../../debugger/stubs/template';
import { formatDestination } from '../../jms/destination';
import { stubRow } from '../../tree/rows/debugger/breakpoints';
import type { Handler } from '../command';
import { pickDestination } from '../ui/pickers';
import { input, pick } from '../ui/prompts';
import { askForSelector } from '../ui/selector';
import { askForDelay } from './faults';
import { pickAsRows, pickDebuggee } from './pick';

export const stubCommands = {
  async 'jms.addStub'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const destination = await pickDestination(connection, target, { title: 'Add Stub', wildcards: true });
    const title = `Add Stub on ${formatDestination(destination)}`;
    const selector = (await askForSelector(title)) || null;
    const when = await pick(
      [
        { value: 'now', label: 'Reply at once', description: "to the request's JMSReplyTo", icon: 'reply' },
        { value: 'late', label: 'Reply late', description: 'a slow responder', icon: 'watch' },
        { value: 'never', label: 'Never reply', description: 'does the requester time out?', icon: 'circle-slash' },
      ],
      { title, placeholder: 'The stub consumes every matching message, also those that wait already' },
    );
    const delayMs = when === 'late' ? await askForDelay(title) : 0;
    const never = when === 'never';
    const body = never ? null : await askForReply(title);
    await debugging.addStub({ destination, selector, body, properties: {}, type: null, replyTo: null, delayMs, never });
    context.report.done(`Added a stub on ${formatDestination(destination)}`);
  },

  async 'jms.removeStub'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const { stubs } = await debugging.state();
    const { id } =
      target.stub ?? (await pickAsRows(stubs, (each) => stubRow(connection, each), 'Remove Stub', 'There is no stub.'));
    await debugging.removeStub(id);
  },
} satisfies Record<string, Handler>;

function askForReply(title: string): Promise<string> {
  return input({
    title,
    prompt: "The reply's text. ${body order.id}, ${property NAME} and ${header NAME} read the request",
    placeholder: '{"id": ${body id}, "ok": true}',
    parse(text) {
      compileTemplate(text);
      return text;
    },
  });
}
