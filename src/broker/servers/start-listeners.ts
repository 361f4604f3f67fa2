import { messageOf } from '../../jms/errors';
import type { BrokerIdentity, BrokerOptions } from '../control/protocol';
import type { Broker } from '../core';
import type { Log } from '../log';
import { type Listener, startListener } from './listeners';

export interface Listeners {
  urls: Pick<BrokerIdentity, 'openWireUrl' | 'stompUrl' | 'stompProblem' | 'listeners'>;
  close(): void;
}

/** Starts the listeners that the options ask for. Throws a StartError, and then none is left open. */
export async function startListeners(broker: Broker, log: Log, options: BrokerOptions): Promise<Listeners> {
  const started: Listener[] = [];
  const close = (): void => started.forEach((listener) => listener.close());
  const urls: Listeners['urls'] = { openWireUrl: '', stompUrl: null, stompProblem: null, listeners: [] };
  const { freePorts, openWirePort = freePorts ? 0 : 61_616, stompPort = freePorts ? 0 : 61_613 } = options;
  // Most users need only OpenWire, so a taken STOMP port does not stop the broker.
  const table = [
    { protocol: 'OpenWire', transport: 'tcp', port: openWirePort, optional: false, urlField: 'openWireUrl' },
    { protocol: 'STOMP', transport: 'tcp', port: stompPort, optional: true, urlField: 'stompUrl' },
  ] as const;
  for (const { urlField, port, ...row } of table) {
    if (port === null) continue;
    try {
      const name = row.protocol.toLowerCase();
      const wanted = options.formerPorts?.[name] ?? port;
      started.push(await startListener(broker, log, { ...row, host: options.host, port: wanted }));
      const url = (urls[urlField] = started.at(-1)!.url);
      urls.listeners!.push({ name, url, port: Number(new URL(url).port) });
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
