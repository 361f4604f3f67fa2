import { messageOf } from '../../jms/errors';
import type { BrokerIdentity, BrokerOptions } from '../control/protocol';
import type { Broker } from '../core';
import type { Log } from '../log';
import { type Listener, startListener } from './listeners';

export interface Listeners {
  urls: Pick<BrokerIdentity, 'openWireUrl' | 'stompUrl' | 'stompProblem'>;
  close(): void;
}

/** Starts the listeners that the options ask for. Throws a StartError, and then none is left open. */
export async function startListeners(broker: Broker, log: Log, options: BrokerOptions): Promise<Listeners> {
  const started: Listener[] = [];
  const close = (): void => started.forEach((listener) => listener.close());
  const urls: Listeners['urls'] = { openWireUrl: '', stompUrl: null, stompProblem: null };
  // Most users need only OpenWire, so a taken STOMP port does not stop the broker.
  const table = [
    { protocol: 'OpenWire', transport: 'tcp', port: options.openWirePort, optional: false, urlField: 'openWireUrl' },
    { protocol: 'STOMP', transport: 'tcp', port: options.stompPort, optional: true, urlField: 'stompUrl' },
  ] as const;
  for (const { urlField, port, ...row } of table) {
    if (port === null) continue;
    try {
      started.push(await startListener(broker, log, { ...row, host: options.host, port }));
      urls[urlField] = started.at(-1)!.url;
    } catch (error) {
      if (!row.optional) {
        close();
        throw error;
      }
      urls.stompProblem = messageOf(error);
      log.write('warn', `${messageOf(error)} The broker runs without ${row.protocol}.`);
    }
  }
  return { urls, close };
}
