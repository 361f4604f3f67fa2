import { membersOf, sameDestination } from '../../jms/destination';
import type { Overview } from '../../jms/overview';
import { applyChanges } from '../../jms/overview-changes';
import { encodeMessage } from '../../wire/openwire/messages';
import type { Management } from '../management/management';
import { type Control, NOT_RUNNING } from './control';

/** A purge of a long backlog can take minutes. */
const PURGE_TIMEOUT_MS = 600_000;

export function createControlManagement(control: Control): Management {
  let followers = 0;
  return {
    source: 'embedded broker',
    whyNot: () => (control.attached ? undefined : NOT_RUNNING),
    overview: (options) => control.request('overview', {}, options),

    follow(listener) {
      let following = true;
      followers++;
      let latest: Overview | undefined;
      const pushed = control.on('overviewChanges', (changes) => {
        latest = applyChanges(changes, latest);
        if (latest) listener(latest);
      });
      const attachments = control.onEveryAttachment(async () => {
        const [, overview] = await Promise.all([
          control.request('followOverview', { on: true }),
          control.request('overview', {}),
        ]);
        if (following) listener(overview);
      });
      return {
        dispose() {
          if (!following) return;
          following = false;
          pushed.dispose();
          attachments.dispose();
          // A failure is ignored: a broker that has stopped sends no more notifications.
          if (--followers === 0) control.request('followOverview', { on: false }).catch(() => {});
        },
      };
    },

    countMessages: (sources, options) =>
      Promise.all(
        sources.map(async (source) => ({
          ...(await control.request('countMessages', { source }, options)),
          at: Date.now(),
        })),
      ),
    // A wildcard consumer just stops matching a deleted destination.
    blocksDeletion: (consumed, destination) =>
      membersOf(consumed).some((member) => sameDestination(member, destination)),
    leadsTo: (sentTo, consumed, options) => control.request('leadsTo', { sentTo, consumed }, options),

    createDestination: (destination, options) => control.request('createDestination', { destination }, options),
    deleteDestination: (destination, { counted, signal } = {}) =>
      control.request(
        'deleteDestination',
        { destination, mark: counted?.mark },
        { timeoutMs: PURGE_TIMEOUT_MS, signal },
      ),
    async createDurable({ clientId, name, topic, selector }, options) {
      await control.request('createDurable', { clientId, name, topic, selector }, options);
    },
    async removeDurable({ clientId, name }, { counted, signal } = {}) {
      await control.request(
        'removeDurable',
        { clientId, name, mark: counted?.mark },
        { timeoutMs: PURGE_TIMEOUT_MS, signal },
      );
    },
    purge: (source, { counted, signal } = {}) =>
      control.request('purge', { source, mark: counted?.mark }, { timeoutMs: PURGE_TIMEOUT_MS, signal }),
    removeMessages: (source, messages, options) =>
      control.request('removeMessages', { source, keys: messages.map(({ key }) => key) }, options),

    claims: {
      claim: (source, keys) => control.request('claimMessages', { source, keys }),
      async release(source, keys) {
        await control.request('releaseMessages', { source, keys });
      },
      replace(source, moves) {
        return control.request('moveMessages', {
          source,
          moves: moves.map(({ key, subscription }) => ({ key, subscription })),
          attached: moves.map(({ message }) => encodeMessage(message)),
        });
      },
    },
  };
}
