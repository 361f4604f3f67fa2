import type { TimelineKind } from '../../../jms/debugging';

export type Tone = 'send' | 'deliver' | 'done' | 'again' | 'lost' | 'debugger' | 'quiet';

interface EventStyle {
  icon: string;
  tone: Tone;
  /** Where the event's arrow points, if it joins a client and a destination. */
  to: 'client' | 'destination';
}

export const EVENT_STYLES: Record<TimelineKind, EventStyle> = {
  sent: { icon: 'send', tone: 'send', to: 'destination' },
  scheduled: { icon: 'watch', tone: 'send', to: 'destination' },
  committed: { icon: 'git-commit', tone: 'done', to: 'destination' },
  'rolled-back': { icon: 'discard', tone: 'again', to: 'destination' },
  dispatched: { icon: 'mail', tone: 'deliver', to: 'client' },
  acknowledged: { icon: 'check', tone: 'done', to: 'destination' },
  threw: { icon: 'bug', tone: 'lost', to: 'destination' },
  redelivered: { icon: 'sync', tone: 'again', to: 'client' },
  returned: { icon: 'reply', tone: 'again', to: 'destination' },
  expired: { icon: 'clock', tone: 'lost', to: 'destination' },
  'dead-lettered': { icon: 'error', tone: 'lost', to: 'destination' },
  dropped: { icon: 'trash', tone: 'lost', to: 'destination' },
  breakpoint: { icon: 'debug-pause', tone: 'debugger', to: 'destination' },
  fault: { icon: 'zap', tone: 'lost', to: 'client' },
  connection: { icon: 'plug', tone: 'quiet', to: 'destination' },
};

/** The groups of event kinds that the filter offers. Each is drawn in the style of its first kind. */
export const KIND_GROUPS: { label: string; kinds: [TimelineKind, ...TimelineKind[]] }[] = [
  { label: 'Sent', kinds: ['sent', 'scheduled'] },
  { label: 'Dispatched', kinds: ['dispatched'] },
  { label: 'Acknowledged', kinds: ['acknowledged'] },
  { label: 'Transactions', kinds: ['committed', 'rolled-back'] },
  { label: 'Redelivered', kinds: ['redelivered', 'returned'] },
  { label: 'Exceptions', kinds: ['threw'] },
  { label: 'Dead or dropped', kinds: ['dead-lettered', 'expired', 'dropped'] },
  { label: 'Debugger', kinds: ['breakpoint', 'fault'] },
  { label: 'Connections', kinds: ['connection'] },
];
