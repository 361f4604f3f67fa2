import { counted, formatNumber } from '../../../jms/wording';
import { LINK_WORDS } from '../../../operations/map/mermaid';
import { type MapLink, type MapNode, STATUS_WORDS } from '../../../operations/map/system-map';

export const KIND_WORDS: Record<MapNode['kind'], string> = {
  application: 'application',
  queue: 'queue',
  topic: 'topic',
  unknown: 'queue or topic',
};

export function iconOf(node: MapNode): string {
  if (node.kind === 'application') return node.inTest ? 'beaker' : 'server-process';
  if (node.wildcard) return 'regex';
  return node.takesDeadLetters ? 'error' : { queue: 'inbox', topic: 'broadcast', unknown: 'question' }[node.kind];
}

export const dotted = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' · ');

/** Empty for no traffic. */
export function formatRate(rate: number | undefined): string {
  if (!rate) return '';
  return `${rate < 10 ? Math.max(0.1, rate).toFixed(1) : formatNumber(Math.round(rate))}/s`;
}

/** The second line of a node's box. */
export function summaryOf(node: MapNode): string {
  const { status } = node;
  const mismatch = (status === 'never-seen' || status === 'not-in-code') && STATUS_WORDS[status];
  if (node.kind === 'application') {
    const { connected, unresolved } = node;
    const presence = connected !== undefined && (connected ? 'connected' : 'disconnected');
    const unknown = unresolved.length > 0 && counted(unresolved.length, 'unknown name');
    return dotted(mismatch, presence, unknown) || KIND_WORDS.application;
  }
  const { pending, enqueued } = node.counts ?? {};
  const count = node.kind === 'queue' ? pending : enqueued;
  const amount = count !== undefined && `${formatNumber(count)} ${node.kind === 'queue' ? 'pending' : 'published'}`;
  return dotted(amount, mismatch, formatRate(node.rateIn)) || (node.wildcard ? 'wildcard' : KIND_WORDS[node.kind]);
}

/** The text on a link's arrow. */
export function labelOf({ kind, count, rate }: MapLink): string {
  return count === undefined ? (LINK_WORDS[kind] ?? '') : dotted(formatNumber(count), formatRate(rate));
}
