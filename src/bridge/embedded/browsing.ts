import { type Destination, sameDestination } from '../../jms/destination';
import { decodeMessage } from '../../wire/openwire/messages';
import type { Browsing } from '../browsing/browsing';
import { type Control, NOT_RUNNING } from './control';

export function createControlBrowsing(control: Control): Browsing {
  const watches = new Set<{ destination: Destination; method: string }>();
  const whyNot = (): string | undefined => (control.attached ? undefined : NOT_RUNNING);
  const loadSome: NonNullable<Browsing['loadSome']> = async (source, keys, options) => {
    const { attached } = await control.request('load', { source, keys }, options);
    return attached.map((encoded) => (encoded === null ? undefined : decodeMessage(encoded)));
  };
  return {
    loadsByBrowsing: false,
    whyNot,
    whyNotWatch: whyNot,

    async page(request, options) {
      const page = await control.request('browse', request, options);
      options?.onProgress?.(page.scanned);
      return page;
    },

    load: async (source, key, options) => (await loadSome(source, [key], options))[0],
    loadSome,

    async watch(destination, listener, options) {
      const onMessage = options?.onMessage;
      const method = onMessage ? 'followWholeTraffic' : 'followTraffic';
      const watch = { destination, method };
      watches.add(watch);
      const traffic = onMessage
        ? control.on('wholeTraffic', ({ destination: watched, attached, dropped }) => {
            if (!sameDestination(watched, destination)) return;
            for (const encoded of attached) onMessage(decodeMessage(encoded));
            listener({ messages: [], dropped });
          })
        : control.on('traffic', ({ destination: watched, messages, dropped }) => {
            if (sameDestination(watched, destination)) listener({ messages, dropped });
          });
      const detachment = control.onDidChange(() => {
        dispose();
        listener({ messages: [], dropped: 0, ended: 'The embedded broker stopped.' });
      });
      const dispose = (): void => {
        if (!watches.delete(watch)) return;
        traffic.dispose();
        detachment.dispose();
        if ([...watches].some((other) => other.method === method && sameDestination(other.destination, destination)))
          return;
        // A failure is ignored: a broker that has stopped sends no more notifications.
        control.request(method, { destination, on: false }).catch(() => {});
      };
      try {
        await control.request(method, { destination, on: true }, options);
      } catch (error) {
        dispose();
        throw error;
      }
      return { dispose };
    },
  };
}
