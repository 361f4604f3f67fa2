import { JmsError } from '../../../jms/errors';
import type { DurableId } from '../../../jms/overview';
import { searchFor } from '../../../jms/search';
import { compileSelector } from '../../../jms/selector';
import type { Browsing } from '../../browsing/browsing';
import type { CallOptions } from '../../endpoint';
import { ADD_JOLOKIA } from '../source';
import type { Backlog } from './backlog';
import type { Jolokia } from './jolokia';

/** Adds durable backlogs to a Browsing. No messaging protocol can look at one without attaching to it. */
export function withDurableBacklogs(browsing: Browsing, current: () => Jolokia | undefined): Browsing {
  const needsJolokia = `To browse a durable subscription's backlog, ${ADD_JOLOKIA}.`;
  let latest: { id: DurableId; backlog: Backlog } | undefined;

  async function backlogOf(id: DurableId, fresh: boolean, options?: CallOptions): Promise<Backlog> {
    const jolokia = current();
    if (!jolokia) throw new JmsError('JMSException', needsJolokia);
    if (fresh || latest?.id.clientId !== id.clientId || latest.id.name !== id.name) {
      latest = { id, backlog: await jolokia.backlog(id, options) };
    }
    return latest.backlog;
  }

  return {
    whyNot: (kind) => (kind !== 'durable' ? browsing.whyNot(kind) : current() ? undefined : needsJolokia),
    loadsByBrowsing: browsing.loadsByBrowsing,
    whyNotWatch: (destination) => browsing.whyNotWatch(destination),
    watch: (destination, listener, options) => browsing.watch(destination, listener, options),

    async page(request, options) {
      const { source, cursor, skip, limit } = request;
      if (source.kind !== 'durable') return browsing.page(request, options);
      const selector = compileSelector(request.selector ?? '');
      const found = request.search ? searchFor(request.search) : () => true;
      const { entries, total, incomplete } = await backlogOf(source, cursor === undefined && !skip, options);
      const start = Number(cursor ?? 0) + (skip ?? 0);
      const slice = entries.slice(start, start + limit);
      const more = start + limit < entries.length;
      return {
        messages: slice
          .filter(({ message }) => (selector?.matches(message) ?? true) && found(message))
          .map(({ summary }) => summary),
        next: more ? String(start + limit) : undefined,
        scanned: slice.length,
        total,
        incomplete: more ? undefined : incomplete,
      };
    },

    async load(source, key, options) {
      if (source.kind !== 'durable') return browsing.load(source, key, options);
      const entry = (await backlogOf(source, false, options)).entries.find(({ summary }) => summary.key === key);
      if (entry?.whyPartial) throw new JmsError('MessageFormatException', entry.whyPartial);
      return entry?.message;
    },
  };
}
