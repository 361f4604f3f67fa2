import { basename, join } from 'node:path';
import { type CrashReport, Debugger } from '../debugger/debugger';
import type { Crash } from '../debugger/faults';
import { messageOf } from '../jms/errors';
import { STUB_PROTOCOL } from '../jms/testing';
import { BREAKPOINTS_FILE, type BrokerIdentity, type BrokerOptions } from './control/protocol';
import { type ControlServer, startControlServer } from './control/server';
import { defaultsOfSender } from './config/artemis-policies';
import { checkLike, type Configuration, defaultConfiguration } from './config/configuration';
import { type Access, admission, CERTIFICATE_HOLDERS } from './config/login';
import { ConfigError, formatPosition, inForce, subjectOf } from './config/report';
import { type Broker, openBroker } from './core';
import type { Log } from './log';
import { type Listeners, startListeners } from './servers/start-listeners';
import { planConnectors } from './servers/plan';
import { isLoopbackHost } from '../system/loopback';
import { randomHex } from '../system/random';
import { startAdvisories } from './services/advisories';
import { logEvents } from './services/event-log';
import { NonPersistentCounts } from './services/non-persistent-counts';
import { startOverview } from './services/overview';
import { Recent } from './services/recent';
import { startSchedulerRequests } from './services/scheduler-requests';
import { startStatistics } from './services/statistics';
import { StartError } from './start-error';
import { isDiskFull } from './store/disk-space';
import { damaged, diskFull, openStore } from './store/open';
import { systemClock } from './system-clock';

export interface RunningBroker {
  identity: BrokerIdentity;
  /** Whether any window or client is attached. */
  inUse(): boolean;
  stop(): void;
  /** Resolves once the ports and the store are free, whoever asked for the stop. */
  stopped: Promise<void>;
}

export interface RunOverrides {
  clock?: ReturnType<typeof systemClock>;
  /**
   * Arranges for another broker to follow this one, and may kill the process. Without it, the debugger refuses to
   * crash the broker.
   */
  crash?(report: CrashReport, identity: BrokerIdentity): void;
  /** Set if the debugger crashed the broker before this one. */
  crashed?: CrashReport | undefined;
}

/** Puts a broker together: store, core, services and listeners. Throws a StartError. */
export async function runBroker(
  options: BrokerOptions,
  log: Log,
  managed: boolean,
  overrides: RunOverrides = {},
): Promise<RunningBroker> {
  const { dataFolder, deadLetterPrefix, deadLetterSuffix } = options;
  if (/[,*>?]/.test(`${deadLetterPrefix ?? ''}${deadLetterSuffix ?? ''}`)) {
    throw new StartError('other', 'A dead-letter prefix or suffix cannot contain , * > or ?.');
  }
  // A broken file must leave the store as it is.
  const configuration = await configurationFor(options, log);
  const { support, report } = configuration;
  const { authenticate, login } = admissionFor(options, accessOf(options, configuration));
  // The store comes before the ports: its lock decides which of two brokers gets the folder.
  const store = openStore(dataFolder, options.diskLimitMiB, options.unsynced);
  const { clock = systemClock(), crashed } = overrides;
  let listeners: Listeners | undefined;
  let broker: Broker | undefined;
  let nonPersistent: NonPersistentCounts | undefined;
  let control: ControlServer | undefined;

  const stopped = Promise.withResolvers<void>();
  let stopping = false;
  const stop = (): void => {
    if (stopping) return;
    stopping = true;
    // The turn that is already requested stores what has arrived, and its answers leave before this runs.
    setImmediate(() => {
      broker?.close();
      nonPersistent?.close();
      clock.stop();
      listeners?.close();
      control?.withdraw();
      store.close();
      control?.close();
      stopped.resolve();
    });
  };

  try {
    const id = `ID:jms-broker-${Date.now()}-${randomHex(4)}`;
    const onFault = (error: Error): void => log.write('error', `The broker failed: ${error.stack}`);
    try {
      broker = openBroker({
        id,
        name: configuration.brokerName,
        clock,
        store,
        onFault,
        authenticate,
        populatesUserId: configuration.populatesUserId,
        features: {
          persistent: support.persistent,
          schedulerSupport: support.scheduler,
          advisorySupport: support.advisories,
          file: report && basename(report.file),
        },
        policyFor: configuration.policyFor,
        defaultsOfSender,
      });
    } catch (error) {
      throw isDiskFull(error, dataFolder) ? error : damaged(dataFolder, error);
    }
    const core = broker;
    for (const destination of configuration.destinations) core.admin.createDestination(destination);
    for (const subscription of configuration.subscriptions ?? []) core.admin.declareSubscription(subscription);
    const recent = new Recent(core);
    const overview = startOverview(core);
    const counts = (nonPersistent = new NonPersistentCounts(core, dataFolder));
    logEvents(core, log);
    const crash: Crash = (cause, faults) => {
      if (stopping) return;
      stopping = true;
      counts.write(true);
      counts.close();
      log.write('warn', `The debugger crashes the broker: ${cause}.`);
      control?.announceSuccessor();
      overrides.crash?.({ cause, faults }, identity);
      // An editor's broker is dead by now. A command's process lives on, so it drops everything at once. The store
      // closes before the core, so that nothing that was still unwritten is stored.
      clock.stop();
      listeners?.close();
      control?.close();
      store.close();
      core.close();
      stopped.resolve();
    };
    const debug = new Debugger({
      broker: core,
      recent: (destination) => recent.of(destination),
      warn: (text) => log.write('warn', text),
      savedFile: join(dataFolder, BREAKPOINTS_FILE),
      lost: counts.lost,
      crashed,
      crash: overrides.crash && crash,
    });

    const identity: BrokerIdentity = {
      pid: process.pid,
      startedAt: Date.now(),
      dataFolder,
      openWireUrl: '',
      stompUrl: null,
      stompProblem: null,
      managed,
      login,
      config: report && inForce(report),
    };
    startAdvisories(core, identity);
    if (support.statistics) startStatistics(core, identity);
    startSchedulerRequests(core);
    listeners = await startListeners(core, log, options, configuration.connectors);
    Object.assign(identity, listeners.urls);

    const started = (control = await startControlServer({
      broker: core,
      clock,
      recent,
      log,
      debug,
      identity,
      overview: () => debug.complete(overview()),
      stop,
    }));
    // Write the counts only now, so that a broker that fails to start leaves the last run's losses for the next to
    // report.
    counts.write(false);
    const inUse = (): boolean =>
      started.attached > 0 || core.inspect.connections().some(({ info }) => info.protocol !== STUB_PROTOCOL);
    return { identity, inUse, stop, stopped: stopped.promise };
  } catch (error) {
    stop();
    await stopped.promise;
    if (error instanceof StartError) throw error;
    if (isDiskFull(error, dataFolder)) throw diskFull(dataFolder);
    throw new StartError('other', `The broker did not start: ${messageOf(error)}.`);
  }
}

/** Reads the configuration file, if there is one, and says what is missing of it. */
async function configurationFor(options: BrokerOptions, log: Log): Promise<Configuration> {
  if (!options.config) return defaultConfiguration(options, options.like);
  const { loadConfiguration } = await import('./config/read');
  try {
    const configuration = await loadConfiguration(options.config, options);
    checkLike(options.like, configuration);
    log.write('info', `The configuration is ${options.config.file}.`);
    for (const entry of configuration.report?.entries ?? []) {
      if (entry.verdict !== 'missing') continue;
      log.write('warn', `${formatPosition(entry)}: ${subjectOf(entry)} is not applied. ${entry.reason}`);
    }
    return configuration;
  } catch (error) {
    throw error instanceof ConfigError ? new StartError('other', error.message) : error;
  }
}

/**
 * If every connector demands a client certificate, the plain port that we add for our own tools must not be a way round
 * that. The exception is `run` and the test kit, which hand that port to the user's own command.
 */
function accessOf(options: BrokerOptions, { access, connectors }: Configuration): Access | undefined {
  if (access || options.freePorts || !connectors?.length) return access;
  const guarded = planConnectors(options, connectors).every(({ internal, tls }) => internal || tls?.clients?.required);
  return guarded ? CERTIFICATE_HOLDERS : undefined;
}

/** On loopback only a configuration file asks for a login. Beyond it, one is required: the user's, or the file's. */
function admissionFor({ host, login }: BrokerOptions, access: Access | undefined): ReturnType<typeof admission> {
  if (isLoopbackHost(host)) return admission(access, undefined, true);
  const given = login?.userName && login.password ? login : undefined;
  if (given || access?.hasLogins) return admission(access, given, false);
  throw new StartError(
    'login-needed',
    `Listening on ${host} reaches beyond this machine, so it needs a user name and a password.`,
  );
}
