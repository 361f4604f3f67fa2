import * as vscode from 'vscode';
import type { Connection } from '../bridge/connection';
import type { BacklogId } from '../jms/broker-state';
import { formatDestination, isTopic, isWildcard, membersOf } from '../jms/destination';
import { counted } from '../jms/wording';
import { plain } from '../tree/text';
import { type Handlers, runCommand, type Target } from './command';
import { pickDebuggee } from './debugger/pick';
import type { waiting as feature } from './manifest/waiting';
import { type Choice, pickUnlessOne } from './ui/prompts';

const HISTORY = 'Show Message History';

export const waitingCommands: Handlers<typeof feature> = {
  async 'jms.whyWaiting'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const source =
      backlogOf(target) ?? (await (target.consumerId ? backlogOfConsumer : pickBacklog)(connection, target));
    // The keys of a list of recent messages are not those of the queue.
    const key = target.source?.kind === 'recent' ? undefined : target.messageKey;
    const answer = await debugging.whyWaiting({ source, key, messageId: target.messageId });
    const { title, text, change, details, messageId } = answer;

    const detail = [text, change && `What to change: ${change}`, details.join('\n')].filter(Boolean).join('\n\n');
    const id = messageId ?? target.messageId;
    const options = { modal: true, detail: plain(detail) };
    const choice = await vscode.window.showInformationMessage(title, options, ...(id ? [HISTORY] : []));
    if (choice === HISTORY) await runCommand('jms.showMessageHistory', { connection, messageId: id });
  },
};

function backlogOf({ source, durable, destination }: Target): BacklogId | undefined {
  if (source && source.kind !== 'recent') return source;
  if (durable) return { kind: 'durable', ...durable };
  const named = source?.destination ?? destination;
  return named && !isTopic(named) ? { kind: 'queue', destination: named } : undefined;
}

async function backlogOfConsumer(connection: Connection, { consumerId }: Target): Promise<BacklogId> {
  for (const { connectionId, clientId, consumers } of (await connection.management.overview()).clients ?? []) {
    const consumer = consumers.find(({ id }) => id === consumerId);
    if (!consumer) continue;
    const { id, destination, subscriptionName: name } = consumer;
    if (name !== null) return { kind: 'durable', clientId: consumer.subscriptionClientId ?? clientId, name };
    if (isTopic(destination)) return { kind: 'subscriber', connectionId, consumerId: id };
    const readsMany = isWildcard(destination) || membersOf(destination).length > 1;
    return readsMany ? pickBacklog(connection, {}) : { kind: 'queue', destination };
  }
  throw new Error('This consumer has closed.');
}

/** Offers the queues and durable subscriptions, the fullest first. For a topic, offers its durable subscriptions. */
async function pickBacklog({ management }: Connection, { source, destination }: Target): Promise<BacklogId> {
  const topic = source?.kind === 'recent' ? source.destination : destination;
  const { destinations = [], durables = [] } = await management.overview();
  const choices: (Choice<BacklogId> & { size: number })[] = [];
  for (const { destination, pending: size = 0 } of topic ? [] : destinations) {
    if (isTopic(destination)) continue;
    const value = { kind: 'queue', destination } as const;
    choices.push({ value, size, label: destination.name, description: counted(size), icon: 'inbox' });
  }
  for (const { clientId, name, topic: on, backlog: size = 0 } of durables) {
    if (topic && on.name !== topic.name) continue;
    const description = `${counted(size)} · ${clientId ? `durable subscription of ${clientId}` : 'shared subscription'}`;
    choices.push({ value: { kind: 'durable', clientId, name }, size, label: name, description, icon: 'bell' });
  }
  const none = topic
    ? `Messages wait only in the subscriptions of ${formatDestination(topic)}, and it has no durable one.`
    : 'The broker has no queue or durable subscription.';
  return pickUnlessOne(
    choices.sort((a, b) => b.size - a.size),
    { title: 'Why Is It Waiting?', none },
  );
}
