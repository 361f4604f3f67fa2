import type { BacklogId, ConsumerInfo, ConsumerSnapshot } from '../../jms/broker-state';
import { formatDestination, membersOf } from '../../jms/destination';
import type { Losses } from '../ports';
import { counted } from '../../jms/wording';
import { nameOf, shorten } from '../words';
import type { Candidate, Detector } from './findings';
import { adviceFor, persistenceAdvice } from './advice';
import { consumesMessages, type Context, onDestination, isCoreClient } from './context';

export function discardedBacklogs({ inspect, findings }: Context): Detector {
  return {
    on: {
      'durable-removed'(event) {
        if (!event.replacedBy || event.durable.backlog.size === 0) return;
        const { clientId, name, topic, selector } = event.durable;
        const key = JSON.stringify([clientId, name]);
        const before = `${formatDestination(topic)}${selector ? ` with selector ${selector}` : ''}`;
        const finding: Candidate = {
          id: `durable-backlog-discarded ${key}`,
          kind: 'durable-backlog-discarded',
          subjects: [{ kind: 'durable', clientId, name }, onDestination(topic)],
          title: 'Durable backlog discarded',
          happened: `The durable subscription "${name}"${clientId && ` of ${clientId}`} was changed from ${shorten(before)} to ${shorten(event.replacedBy)}. JMS makes that a new subscription, which discarded the ${counted(event.durable.backlog.size, 'message')} kept for the old one.`,
          change: 'Drain the subscription with its old settings first, or give the new one another name.',
        };
        findings.remember(finding.kind, finding.id, () =>
          inspect.backlog(event.durable.backlog.id) ? finding : undefined,
        );
      },
    },
  };
}

/** A prefetch of this or more was not chosen to limit anything. */
const USUAL_PREFETCH = 1000;

/** A consumer that asks for a small prefetch means to take a few messages, but acknowledging on dispatch takes them all. */
export function drainedQueues(context: Context): Detector {
  const { findings } = context;
  /** How many messages were waiting when the consumer opened. */
  const waiting = new WeakMap<ConsumerInfo, number>();
  const idOf = ({ destination }: ConsumerInfo): string => `auto-ack-drains ${formatDestination(destination)}`;

  const check = ({ info, prefetch, acknowledged }: ConsumerSnapshot): void => {
    const taken = Math.min(waiting.get(info) ?? 0, acknowledged);
    if (taken <= prefetch) return;
    if (taken === waiting.get(info)) waiting.delete(info);
    findings.remember('auto-ack-drains', idOf(info), () => ({
      id: idOf(info),
      kind: 'auto-ack-drains',
      subjects: membersOf(info.destination).map(onDestination),
      clients: [info.connection],
      title: 'Prefetch limits nothing with ack:auto',
      happened: `${context.nameOf(info.connection)} subscribed to ${formatDestination(info.destination)} with a prefetch of ${prefetch}, and was sent the ${counted(taken)} that waited there. With ack:auto, which is the default, a message is dequeued as it is written to the socket, so those that the program does not handle are lost.`,
      change: adviceFor(info.connection).limitPrefetch,
    }));
  };

  return {
    on: {
      'consumer-closed': ({ consumer }) => check(consumer),
      'consumer-opened'({ consumer: { info, prefetch, pending, subscription } }) {
        if (subscription || !consumesMessages(info) || info.connection.own || isCoreClient(info.connection)) return;
        if (!info.acknowledgesOnDispatch) findings.forget(idOf(info));
        else if (prefetch < USUAL_PREFETCH && !info.prefetchByPolicy) waiting.set(info, pending);
      },
    },
    look({ consumers }) {
      consumers.forEach(check);
      return [];
    },
  };
}

export function describeLoss(messages: number, exact: boolean): string {
  return `${exact ? '' : 'about '}${counted(messages, 'non-persistent message')}`;
}

/** Each finding stands until a persistent message arrives in the same backlog, which shows that the sender has changed. */
export function lostInRestart({ inspect, findings }: Context, { losses, exact }: Losses): Detector {
  const standing = new Map<BacklogId, string>();
  for (const { owner, count: lost, protocol } of losses) {
    const find = (): BacklogId | undefined => inspect.backlog(owner)?.id;
    const finding: Candidate = {
      id: `lost-in-restart ${nameOf(owner)}`,
      kind: 'lost-in-restart',
      subjects: [owner.kind === 'queue' ? onDestination(owner.destination) : owner],
      title: 'Non-persistent messages lost in a restart',
      happened: `When the broker ${exact ? 'stopped' : 'was killed'}, ${nameOf(owner)} had ${describeLoss(lost, exact)}. Only persistent messages survive a restart.`,
      change: `If they must survive, make them persistent. ${persistenceAdvice(protocol)}`,
    };
    const backlog = find();
    if (backlog) standing.set(backlog, finding.id);
    findings.remember(finding.kind, finding.id, () => (find() ? finding : undefined));
  }
  if (standing.size === 0) return {};
  return {
    on: {
      enqueued({ message, backlogs }) {
        if (!message.persistent) return;
        for (const backlog of backlogs) {
          const id = standing.get(backlog);
          if (id !== undefined && standing.delete(backlog)) findings.forget(id);
        }
      },
    },
  };
}
