import { isTopic } from '../jms/destination';
import { describeRule, type ForwardingRule, isActive, type RuleState } from '../operations/forwarding';
import { describePlace } from '../operations/transfers/report';
import { counted } from '../jms/wording';
import { ruleRow } from '../tree/rows/forwarding';
import type { Handlers, Target } from './command';
import type { Context } from './context';
import type { forwarding as feature } from './manifest/forwarding';
import { pickConnection, pickDestination } from './ui/pickers';
import { pickUnlessOne } from './ui/prompts';
import { askForSelector } from './ui/selector';

export const forwardingCommands: Handlers<typeof feature> = {
  async 'jms.forward'(context, target) {
    const rule = await askForRule(context, target);
    const { forwarding, report } = context;
    await report.progress('Checking the rule', (signal) => forwarding.check(rule, { signal }));
    await confirm(context, rule);
    await report.progress('Starting to forward', (signal) => forwarding.start(rule, { signal }));
    report.done(`Forwarding ${describePlace(rule.from)} to ${describePlace(rule.to)}`);
  },

  async 'jms.stopForwarding'(context, target) {
    const state = await pickRule(context, target, 'Stop Forwarding', isActive, 'No rule is forwarding.');
    await context.forwarding.stop(state.id);
    context.report.done(`Stopped forwarding after ${counted(state.count)}`);
  },

  async 'jms.resumeForwarding'(context, target) {
    const { id, rule } = await pickRule(
      context,
      target,
      'Resume Forwarding',
      (each) => !isActive(each),
      'No rule is stopped.',
    );
    for (const { connection } of [rule.from, rule.to]) await context.connections.connect(connection);
    await confirm(context, rule);
    await context.report.progress('Starting to forward', (signal) => context.forwarding.resume(id, { signal }));
  },

  async 'jms.removeForwarding'(context, target) {
    const { id } = await pickRule(
      context,
      target,
      'Remove Forwarding Rule',
      () => true,
      'There is no forwarding rule.',
    );
    await context.forwarding.remove(id);
  },
};

async function askForRule(context: Context, target: Target): Promise<ForwardingRule> {
  const source = await pickConnection(context, target, {
    title: 'Forward From',
    whyNot: ({ messaging }) => messaging.whyNot('copy'),
  });
  const from = {
    connection: source,
    destination: await pickDestination(source, target, { title: 'Forward From', wildcards: true }),
  };
  const title = 'Forward To';
  const connection = await pickConnection(context, {}, { title, whyNot: ({ messaging }) => messaging.whyNot('send') });
  const suggested = connection === source ? undefined : from.destination;
  const to = { connection, destination: await pickDestination(connection, {}, { title, suggested }) };
  return { from, to, selector: (await askForSelector('Forward Messages')) || undefined };
}

function confirm({ report }: Context, rule: ForwardingRule): Promise<void> {
  const verb = isTopic(rule.from.destination) ? 'Mirror' : 'Move';
  const question = `${verb} messages from ${describePlace(rule.from)} to ${describePlace(rule.to)}?`;
  return report.confirm(
    question,
    `${verb} Messages`,
    `${describeRule(rule)} This goes on until you stop it or close this window.`,
  );
}

async function pickRule(
  { forwarding }: Context,
  target: Target,
  title: string,
  fits: (state: RuleState) => boolean,
  none: string,
): Promise<RuleState> {
  const choices = forwarding
    .all()
    .filter(fits)
    .map((value) => ({ ...ruleRow(value), value }));
  return target.rule ?? pickUnlessOne(choices, { title, none });
}
