import { randomBytes } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { messageOf } from '../jms/errors';
import type { BrokerIdentity, BrokerOptions } from './control/protocol';
import { type ControlServer, startControlServer } from './control/server';
import { createBroker } from './core/broker';
import type { Broker } from './core/model';
import { Debugger, type Inheritance } from './debug/debugger';
import type { Crash } from './debug/faults';
import type { Log } from './log';
import { isLoopback, listen, type Listener } from './servers/listen';
import { serveOpenWire } from './servers/openwire/connection';
import { serveStomp } from './servers/stomp/connection';
import { startAdvisories } from './services/advisories';
import { stayAwakeInConversations } from './services/conversations';
import { logEvents } from './services/event-log';
import { Recent } from './services/recent';
import { startStatistics } from './services/statistics';
import { StartError } from './start-error';
import { damaged, openStore } from './store/open';
import { systemClock } from './system-clock';

export interface RunningBroker {
  identity: BrokerIdentity;
  /** Whether any window or client is attached. */
  inUse(): boolean;
  stop(): void;
  /** Resolves once the ports and the store are free, whoever asked for the stop. */
  stopped: Promise<void>;
}

export interface Surroundings {
  clock?: ReturnType<typeof systemClock>;
  /** Ends this process and starts another. Without it, the debugger refuses to crash the broker. */
  crash?(inherited: Inheritance, identity: BrokerIdentity): void;
  inherited?: Inheritance | undefined;
}

/** Puts a broker together: store, core, services and listeners. Throws a StartError. */
export async function runBroker(
  options: BrokerOptions,
  log: Log,
  managed: boolean,
  surroundings: Surroundings = {},
): Promise<RunningBroker> {
  const { dataFolder, host, deadLetterPrefix, deadLetterSuffix } = options;
  const login = loginFor(options);
  if (/[,*>?]/.test(`${deadLetterPrefix ?? ''}${deadLetterSuffix ?? ''}`)) {
    throw new StartError('other', 'A dead-letter prefix or suffix cannot contain , * > or ?.');
  }
  // The store comes first: its lock decides which of two brokers gets the folder.
  const store = openStore(dataFolder, options.diskLimitMiB);
  const { clock = systemClock(), inherited } = surroundings;
  const listeners: Listener[] = [];
  let broker: Broker | undefined;
  let debug: Debugger | undefined;
  let control: ControlServer | undefined;

  const stopped = Promise.withResolvers<void>();
  let stopping = false;
  const stop = (): void => {
    if (stopping) return;
    stopping = true;
    broker?.journal.flush();
    broker?.longWrites.finish();
    // Answers to what was just stored leave in this tick.
    setImmediate(() => {
      broker?.journal.flush();
      broker?.longWrites.finish();
      broker?.listeners.clear();
      broker?.clients.clear();
      debug?.close();
      clock.stop();
      for (const listener of listeners) listener.close();
      control?.withdraw();
      store.close();
      control?.close();
      stopped.resolve();
    });
  };

  try {
    const id = `ID:jms-broker-${Date.now()}-${randomBytes(4).toString('hex')}`;
    try {
      const onFault = (error: Error): void => log.write('error', `The broker failed: ${error.stack}`);
      broker = createBroker({ id, clock, store, onFault, policy: { deadLetterPrefix, deadLetterSuffix, login } });
    } catch (error) {
      throw damaged(dataFolder, error);
    }
    const core = broker;
    const recent = new Recent(core);
    logEvents(core, log);
    const crash: Crash = (cause, faults) => {
      log.write('warn', `The debugger crashes the broker: ${cause}.`);
      control?.announceSuccessor();
      surroundings.crash?.({ cause, faults }, identity);
    };
    debug = new Debugger({ broker: core, recent, log, dataFolder, inherited, crash: surroundings.crash && crash });

    const openWire = await listen('OpenWire', host, options.openWirePort, (socket) => serveOpenWire(core, log, socket));
    listeners.push(openWire);
    const identity: BrokerIdentity = {
      pid: process.pid,
      startedAt: Date.now(),
      dataFolder,
      openWireUrl: `tcp://${openWire.address}`,
      stompUrl: null,
      stompProblem: null,
      managed,
      login,
    };
    startAdvisories(core, identity.openWireUrl);
    startStatistics(core, identity);
    // On a single core, polling would take the time that the client needs to answer.
    if (availableParallelism() > 1) stayAwakeInConversations(core, () => performance.now());

    if (options.stompPort !== null) {
      try {
        const stomp = await listen('STOMP', host, options.stompPort, (socket) => serveStomp(core, log, socket));
        listeners.push(stomp);
        identity.stompUrl = `stomp://${stomp.address}`;
      } catch (error) {
        // Most users need only OpenWire, so this does not stop the broker.
        identity.stompProblem = messageOf(error);
        log.write('warn', `${identity.stompProblem} The broker runs without STOMP.`);
      }
    }

    const started = (control = await startControlServer({ broker: core, recent, log, debug, identity, stop }));
    debug.started();
    const inUse = (): boolean => started.attached > 0 || core.clients.size > 0;
    return { identity, inUse, stop, stopped: stopped.promise };
  } catch (error) {
    stop();
    await stopped.promise;
    throw error instanceof StartError
      ? error
      : new StartError('other', `The broker did not start: ${messageOf(error)}.`);
  }
}

/** On loopback any login is accepted, as on a stock ActiveMQ. Beyond it, one is required. */
function loginFor({ host, login }: BrokerOptions): BrokerOptions['login'] {
  if (isLoopback(host)) return undefined;
  if (login?.userName && login.password) return login;
  throw new StartError(
    'login-needed',
    `Listening on ${host} reaches beyond this machine, so it needs a user name and a password.`,
  );
}
