import { formatDestination } from '../../../jms/destination';
import type { Backlog } from '../../core/backlog';
import { findDestination } from '../../core/destinations';
import { durableKey } from '../../core/subscriptions';
import type { Losses } from '../volatile';
import { counted } from '../../../jms/wording';
import { nameOf, shorten } from '../words';
import type { Detector, Suspicion } from './board';
import { type Context, onDestination } from './context';

export function discardedBacklogs({ broker, board }: Context): Detector {
  return {
    hears: ['durable-removed'],
    onEvent(event) {
      if (event.type !== 'durable-removed' || !event.replacedBy || event.discarded === 0) return;
      const { clientId, name, topic, selector } = event.durable;
      const key = durableKey(event.durable);
      const before = `${formatDestination(topic)}${selector ? ` with selector ${selector.text}` : ''}`;
      const finding: Suspicion = {
        id: `durable-backlog-discarded ${key}`,
        kind: 'durable-backlog-discarded',
        subjects: [{ kind: 'durable', clientId, name }, onDestination(topic)],
        title: 'Durable backlog discarded',
        happened: `The durable subscription "${name}" of ${clientId} was changed from ${shorten(before)} to ${shorten(event.replacedBy)}. JMS makes that a new subscription, which discarded the ${counted(event.discarded, 'message')} kept for the old one.`,
        change: 'Drain the subscription with its old settings first, or give the new one another name.',
      };
      board.remember(finding.kind, finding.id, () => (broker.durables.has(key) ? finding : undefined));
    },
  };
}

export function describeLoss(messages: number, exact: boolean): string {
  return `${exact ? '' : 'about '}${counted(messages, 'non-persistent message')}`;
}

/** Each stands until a persistent message arrives in the same place, which is the mistake put right. */
export function lostInRestart({ broker, board }: Context, { losses, exact }: Losses): Detector {
  const standing = new Map<Backlog, string>();
  for (const { owner, count: lost } of losses) {
    const find = (): Backlog | undefined =>
      (owner.kind === 'queue' ? findDestination(broker, owner.destination) : broker.durables.get(durableKey(owner)))
        ?.backlog;
    const finding: Suspicion = {
      id: `lost-in-restart ${nameOf(owner)}`,
      kind: 'lost-in-restart',
      subjects: [owner.kind === 'queue' ? onDestination(owner.destination) : owner],
      title: 'Non-persistent messages lost in a restart',
      happened: `When the broker ${exact ? 'stopped' : 'was killed'}, ${nameOf(owner)} had ${describeLoss(lost, exact)}. Only persistent messages survive a restart.`,
      change: 'If they must survive, send them with DeliveryMode.PERSISTENT, which is the default.',
    };
    const backlog = find();
    if (backlog) standing.set(backlog, finding.id);
    board.remember(finding.kind, finding.id, () => (find() ? finding : undefined));
  }
  return {
    hears: standing.size > 0 ? ['enqueued'] : [],
    onEvent(event) {
      if (event.type !== 'enqueued' || !event.message.persistent) return;
      for (const backlog of event.backlogs) {
        const id = standing.get(backlog);
        if (id !== undefined && standing.delete(backlog)) board.forget(id);
      }
    },
  };
}
