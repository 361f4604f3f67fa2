import { listOf } from '../jms/wording';
import type { Connection } from '../bridge/connection';
import {
  carryOutDeletion,
  type Deletable,
  type DeletionPlan,
  type DeletionReport,
  nameOf,
  planDeletion,
} from '../operations/deletion';
import type { Context } from './context';
import { describeLoss } from '../operations/transfers/ask-and-purge';
import { listNames, NAMED_IN_A_QUESTION } from './purge';

/** Deletes destinations, or removes durable subscriptions, after a question that says all that this does. */
export async function deleteAfterAsking(context: Context, connection: Connection, targets: Deletable[]): Promise<void> {
  const { report } = context;
  const areDurables = targets.every((target) => !('kind' in target));
  const [verb, past] = areDurables ? ['Remove', 'Removed'] : ['Delete', 'Deleted'];
  const subject = (list: Deletable[]): string =>
    `${areDurables ? describeDurables(list) : listNames(list.map(nameOf), 'destination')} on ${connection.name}`;

  const deleted: Deletable[] = [];
  const removedEarly: DeletionReport['removedEarly'] = [];
  const problems: string[] = [];
  let remaining = targets;
  // The second question takes in later arrivals too, or a busy producer would have it asked for ever.
  for (const withArrivals of [false, true]) {
    if (remaining.length === 0) break;
    const plan = await planDeletion(connection, remaining, context);
    problems.push(...plan.refusals);
    if (plan.deletions.length === 0) break;
    const planned = subject(plan.deletions.map(({ target }) => target));
    if (!(await report.ask(`${verb} ${planned}?`, verb, describePlan(plan, withArrivals)))) {
      if (withArrivals) break;
      return;
    }
    const result = await report.progress(`${areDurables ? 'Removing' : 'Deleting'} ${planned}`, (signal) =>
      carryOutDeletion(connection, plan.deletions, { withArrivals, signal }),
    );
    deleted.push(...result.deleted);
    removedEarly.push(...result.removedEarly);
    problems.push(...result.problems);
    remaining = result.outdated;
  }

  const removed = removedEarly.filter(({ target }) => !deleted.includes(target)).map(({ durable }) => durable);
  if (removed.length > 0) problems.push(`Removed ${describeDurables(removed)}, but not the topic.`);
  const done = deleted.length > 0 ? [`${past} ${subject(deleted)}`] : [];
  if (problems.length > 0) report.error([...done.map((text) => `${text}.`), ...problems].join(' '));
  else if (done[0]) report.done(done[0]);
}

function describeDurables(durables: Deletable[]): string {
  const names = listNames(durables.map(nameOf), 'durable subscription');
  if (durables.length > NAMED_IN_A_QUESTION) return names;
  return `the durable subscription${durables.length > 1 ? 's' : ''} ${names}`;
}

function describePlan({ deletions, refusals }: DeletionPlan, withArrivals: boolean): string {
  const losses = deletions.flatMap((deletion) => deletion.losses);
  const durables = deletions
    .filter(({ target }) => 'kind' in target)
    .flatMap((deletion) => deletion.losses)
    .flatMap(({ source }) => (source.kind === 'durable' ? { clientId: source.clientId, name: source.name } : []));
  const effects = new Set(deletions.flatMap(({ ownClients }) => ownClients.map(({ effect }) => effect)));
  if (durables.length > 0) effects.add(`removes ${describeDurables(durables)}`);
  return [
    withArrivals && 'Messages arrived after the last question.',
    describeLoss(losses.map((loss) => loss.counted.count)),
    withArrivals && 'Any that arrive before you answer are deleted too.',
    effects.size > 0 && `It first ${listOf(effects)}.`,
    refusals.length > 0 && `Not included: ${refusals.slice(0, NAMED_IN_A_QUESTION).join(' ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}
