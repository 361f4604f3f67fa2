import { isTopic } from '../../jms/destination';
import { describePlace, type Place } from '../transfers/report';

/** Moves a queue's messages, or mirrors a topic's. The source may be a wildcard. */
export interface ForwardingRule {
  from: Place;
  to: Place;
  selector?: string;
}

/** Whether the rule sends to that connection or consumes from it. Mirroring from a topic only listens. */
export function writesTo({ from, to }: ForwardingRule, connectionId: string): boolean {
  return to.connection.id === connectionId || (from.connection.id === connectionId && !isTopic(from.destination));
}

/** What the user must be told before the rule starts, in plain sentences. */
export function describeRule({ from, to, selector }: ForwardingRule): string {
  const which = selector?.trim() ? `Messages that match ${selector.trim()}` : 'All messages';
  const [source, target] = [describePlace(from), describePlace(to)];
  return isTopic(from.destination)
    ? `${which} published to ${source} from now on are copied to ${target}. Its subscribers still get them.`
    : `${which} in ${source}, now and later, are removed from it and sent to ${target}. Its consumers will not get them.`;
}
