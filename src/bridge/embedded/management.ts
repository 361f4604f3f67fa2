import type { Overview } from '../../jms/overview';
import { applyChanges } from '../../jms/overview-changes';
import type { Management } from '../management/management';
import { type Control, NOT_RUNNING } from './control';

/** A purge takes as long as its backlog is deep. */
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
          // A broker that has gone needs no telling.
          if (--followers === 0) control.request('followOverview', { on: false }).catch(() => {});
        },
      };
    },

    async createDestination(destination, options) {
      await control.request('createDestination', { destination }, options);
    },
    async deleteDestination(destination, options) {
      await control.request('deleteDestination', { destination }, { timeoutMs: PURGE_TIMEOUT_MS, ...options });
    },
    async createDurable({ clientId, name, topic, selector }, options) {
      await control.request('createDurable', { clientId, name, topic, selector }, options);
    },
    async removeDurable({ clientId, name }, options) {
      await control.request('removeDurable', { clientId, name }, { timeoutMs: PURGE_TIMEOUT_MS, ...options });
    },
    purge: (source, options) => control.request('purge', { source }, { timeoutMs: PURGE_TIMEOUT_MS, ...options }),
    removeMessages: (source, messages, options) =>
      control.request('removeMessages', { source, keys: messages.map(({ key }) => key) }, options),
  };
}
