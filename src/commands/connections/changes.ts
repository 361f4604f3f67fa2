import type { Passwords, Profile } from '../../bridge/external/profile';
import { counted } from '../../jms/wording';
import { type Forwarding, isActive, type RuleState, writesTo } from '../../operations/forwarding';
import type { Sessions } from '../../operations/sessions';

/**
 * What is done to an external connection. `update` changes its name or Jolokia, or allows writing, and disturbs nothing.
 * `reconnect` changes its address, login or TLS, after which it may be another broker.
 */
export type Change = 'none' | 'update' | 'make-read-only' | 'reconnect' | 'disconnect' | 'remove';

interface Version {
  profile: Profile;
  passwords?: Passwords;
}

export function changeBetween(before: Version, after: Version): Change {
  const differs = (fields: (version: Version) => unknown[]): boolean =>
    JSON.stringify(fields(before)) !== JSON.stringify(fields(after));
  if (differs(howItConnects)) return 'reconnect';
  if (after.profile.readOnly && !before.profile.readOnly) return 'make-read-only';
  const updated = differs(({ profile: { name, readOnly, jolokia } }) => [name, !readOnly, jolokia?.url, jolokia?.user]);
  return updated ? 'update' : 'none';
}

function howItConnects({ profile: { url, user, tls = {} }, passwords }: Version): unknown[] {
  return [url, user, passwords?.password, tls.trustStore, tls.keyStore, tls.keyFile, tls.serverName];
}

/** What a change ends, of all that is open on a connection. */
export interface Effects {
  sessions: number;
  subscribers: number;
  stoppedRules: RuleState[];
  removedRules: RuleState[];
}

export function effectsOf(
  { sessions, forwarding }: { sessions: Sessions; forwarding: Forwarding },
  connectionId: string,
  change: Change,
): Effects {
  const closes = change !== 'none' && change !== 'update';
  const rules = forwarding.all(connectionId);
  const stops = ({ rule }: RuleState): boolean =>
    change === 'reconnect' || (change === 'make-read-only' && writesTo(rule, connectionId));
  return {
    sessions: closes ? sessions.all(connectionId).length : 0,
    subscribers: closes ? sessions.subscribers(connectionId).length : 0,
    stoppedRules: rules.filter(isActive).filter(stops),
    removedRules: change === 'remove' ? rules : [],
  };
}

/** Empty if nothing is affected. */
export function describeEffects({ sessions, subscribers, stoppedRules, removedRules }: Effects): string {
  return [
    sessions > 0 && `This closes ${counted(sessions, 'session')}, and rolls back what is uncommitted.`,
    subscribers > 0 && `This closes ${counted(subscribers, 'subscriber')}.`,
    stoppedRules.length > 0 && `This stops ${counted(stoppedRules.length, 'forwarding rule')}.`,
    removedRules.length > 0 && `This removes ${counted(removedRules.length, 'forwarding rule')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
