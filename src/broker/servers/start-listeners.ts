import type { BrokerIdentity, BrokerOptions } from '../control/protocol';
import type { Broker } from '../core';
import type { Log } from '../log';
import { StartError } from '../start-error';
import type { Connector } from './connector';
import { type Listener, startListener, titleOf } from './listeners';
import { isPlain, planConnectors, type PlannedConnector } from './plan';
import { LOOPBACK } from './tcp';

export interface Listeners {
  urls: Required<Pick<BrokerIdentity, 'openWireUrl' | 'stompUrl' | 'stompProblem' | 'listeners'>>;
  close(): void;
}

/** Starts the listeners of the options and the configuration. Throws a StartError, and then none is left open. */
export async function startListeners(
  broker: Broker,
  log: Log,
  options: BrokerOptions,
  connectors?: Connector[],
): Promise<Listeners> {
  const planned = planConnectors(options, connectors);
  const started = new Map<PlannedConnector, Listener>();
  const close = (): void => started.forEach((listener) => listener.close());
  let stompProblem: string | null = null;
  // Those that must start go first, and those on a free port last, so that none takes a port that another needs more.
  const rank = ({ port, optional }: PlannedConnector): number => (port === 0 ? 2 : Number(optional));
  for (const connector of planned.toSorted((a, b) => rank(a) - rank(b))) {
    try {
      const other = [...started].find(([, { info }]) => info.port === connector.port)?.[0];
      if (other) {
        const both = `${titleOf(other)} and for ${titleOf(connector)}`;
        throw new StartError('other', `Port ${connector.port} cannot be both for ${both}.`);
      }
      const host = connector.internal ? LOOPBACK : options.host;
      started.set(connector, await startListener({ broker, log, connector }, { ...options, host }));
    } catch (error) {
      if (error instanceof StartError) error.problem.portFlag = connector.portFlag;
      if (!connector.optional || !(error instanceof StartError)) {
        close();
        throw error;
      }
      if (isPlain(connector)) stompProblem ??= error.message;
      log.write('warn', `${error.message} The broker runs without ${titleOf(connector)}.`);
    }
  }

  const running = planned.filter((connector) => started.has(connector));
  const listeners = running.map((connector) => ({
    ...started.get(connector)!.info,
    ...(connector.internal && { internal: true }),
  }));
  for (const { url, trust, internal } of listeners) {
    if (trust) log.write('info', `For ${url}, Java's trust store is ${trust.trustStore} (password ${trust.password}).`);
    if (internal)
      log.write('info', `The configuration has no plain OpenWire, so ${url} is for the editor and commands.`);
  }
  const plain = running.filter(isPlain);
  const openWire = plain.find(({ protocols }) => protocols[0] !== 'STOMP' && protocols.includes('OpenWire'))!;
  const stomp =
    plain.find(({ protocols }) => protocols[0] === 'STOMP') ??
    plain.find(({ protocols }) => protocols.includes('STOMP'));
  const stompUrl = stomp ? `stomp://${started.get(stomp)!.address}` : null;
  const openWireUrl = started.get(openWire)!.info.url;
  return { urls: { openWireUrl, stompUrl, stompProblem: stomp ? null : stompProblem, listeners }, close };
}
