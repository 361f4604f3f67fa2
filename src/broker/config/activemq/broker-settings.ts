// The verdicts on those parts of <broker> that no reader applies.
import type { ConfigElement } from '../element';
import { ABOUT_ACCESS, JMX, LOGGING, MEMORY, NETWORK, PROCESS, SEVERAL_BROKERS, STORE } from '../reasons';
import { classOf } from './beans';

const NOT_MIRRORED = 'Queues are not mirrored to topics here.';

/** By reason, the attributes and children of `<broker>` that no application notices. */
const WITHOUT_EFFECT: Record<string, string> = {
  [JMX]: 'useJmx managementContext brokerObjectName populateUserNameInMBeans mbeanInvocationTimeout adminView',
  [STORE]: `dataDirectory dataDirectoryFile tmpDataDirectory persistenceAdapter persistenceFactory tempDataStore
    jobSchedulerStore schedulerDirectory schedulerDirectoryFile storeOpenWireVersion ioExceptionHandler`,
  [MEMORY]: `systemUsage consumerSystemUsage producerSystemUsage consumerSystemUsagePortion producerSystemUsagePortion
    splitSystemUsageForProducersConsumers adjustUsageLimits schedulePeriodForDiskUsageCheck
    diskUsageCheckRegrowThreshold maxInflatedDataSize`,
  [PROCESS]: `start startAsync shutdownHooks useShutdownHook useLoggingForShutdownErrors systemExitOnShutdown
    systemExitOnShutdownExitCode restartAllowed taskRunnerFactory persistenceTaskRunnerFactory taskRunnerPriority
    persistenceThreadPriority dedicatedTaskRunner virtualThreadTaskRunner vmConnectorURI brokerContext`,
  [SEVERAL_BROKERS]: `brokerId networkConnectorStartAsync monitorConnectionSplits waitForSlave
    waitForSlaveTimeout passiveSlave shutdownOnMasterFailure shutdownOnSlaveFailure useVirtualDestSubs
    useVirtualDestSubsOnCreation`,
  'It only tunes a setting that is reported by itself.':
    'offlineDurableSubscriberTaskSchedule timeBeforePurgeTempDestinations',
};

/** The boolean attributes of which one value is implemented: that value, and the reason to report for the other. */
const FIXED: Record<string, [boolean, string]> = {
  deleteAllMessagesOnStartup: [
    false,
    'A configuration never discards stored messages. Start with --temporary instead.',
  ],
  allowTempAutoCreationOnSend: [false, 'A send to a temporary destination that is gone fails here.'],
  cacheTempDestinations: [false, 'A temporary destination ends with its connection here.'],
  useMirroredQueues: [false, NOT_MIRRORED],
  useTempMirroredQueues: [false, NOT_MIRRORED],
  rejectDurableConsumers: [false, 'Durable subscribers are accepted here.'],
  keepDurableSubsActive: [true, 'A durable subscription stays active here.'],
  useLocalHostBrokerName: [false, 'The broker is not named after this machine.'],
  useAuthenticatedPrincipalForJMSXUserID: [false, 'JMSXUserID is the name that the client logged in with.'],
  enableStatistics: [true, 'The broker always counts.'],
  rollbackOnlyOnAsyncException: [true, 'A failed asynchronous send always makes its transaction rollback-only here.'],
};

/** Call this after all readers, whose verdicts it keeps. */
export function judgeBrokerSettings(broker: ConfigElement): void {
  const unread = (name: string): ConfigElement[] =>
    broker.elements.filter((each) => each.name === name && !each.judged);
  const judge = (verdict: 'noEffect' | 'missing' | 'refuse', reason: string, name: string): void => {
    if (!broker.hasJudged(name)) broker[verdict](reason, name);
    for (const child of unread(name)) {
      const empty = child.elements.length === 0 && child.attributes.size === 0 && !child.content;
      if (empty && verdict !== 'noEffect') child.noEffect('It is empty.');
      else child[verdict](reason);
    }
  };

  for (const usage of unread('systemUsage').filter(failsSendsAtLimit)) {
    usage.missing('ActiveMQ refuses a send at these limits. Here a send is refused only at the disk limit.');
  }
  for (const [reason, names] of Object.entries(WITHOUT_EFFECT)) {
    for (const name of names.split(/\s+/)) judge('noEffect', reason, name);
  }
  for (const [name, [implemented, difference]] of Object.entries(FIXED)) {
    if (!broker.hasJudged(name) && broker.boolean(name) === !implemented) broker.missing(difference, name);
  }
  for (const name of ['networkConnectors', 'networkConnectorURIs', 'jmsBridgeConnectors', 'proxyConnectors']) {
    judge('missing', NETWORK, name);
  }
  judge('missing', 'Java code does not run here.', 'services');
  judge(
    'missing',
    'A durable subscription is never removed for being offline here.',
    'offlineDurableSubscriberTimeout',
  );
  for (const name of ['messageAuthorizationPolicy', 'messageAuthorizationPolicy-ref']) {
    judge('refuse', 'It is Java code that decides who may read a message, and Java code does not run here.', name);
  }
  broker.refuse('No bean has this id, so it is unknown whether the plugins restrict access.', 'plugins', 'plugins-ref');

  for (const child of broker.elements) {
    if (child.judged || child.name === 'plugins' || !ABOUT_ACCESS.test(child.name)) continue;
    child.refuse(
      'It seems to decide about access, but it cannot be applied in this place. A plugin belongs in <plugins>.',
    );
  }
  // An interceptor is Java code that sees every send, as a plugin is.
  for (const list of broker.elements.filter(({ name }) => name === 'plugins' || name === 'destinationInterceptors')) {
    for (const plugin of list.elements) if (!plugin.judged) judgePlugin(plugin);
  }
}

/** A file that asks for an exception at limits of its own has applications that expect one. */
function failsSendsAtLimit(systemUsage: ConfigElement): boolean {
  const attributes = systemUsage.descendants().flatMap((element) => [...element.attributes]);
  return (
    attributes.some(([name]) => name === 'limit') &&
    attributes.some(([name, { text }]) => name.startsWith('sendFailIfNoSpace') && !/^(false|0)$/i.test(text.trim()))
  );
}

function judgePlugin(plugin: ConfigElement): void {
  const name = classOf(plugin) ?? plugin.name;
  if (name === 'ref') plugin.refuse('No bean has this id, so it is unknown whether the plugin restricts access.');
  else if (ABOUT_ACCESS.test(name))
    plugin.refuse(`${name} seems to decide about access, and Java code does not run here.`);
  else if (/^(loggingBroker|udpTraceBroker|multicastTraceBroker)Plugin$/.test(name)) plugin.noEffect(LOGGING);
  else if (name === 'mirroredQueue') plugin.missing(NOT_MIRRORED);
  else if (name === 'runtimeConfigurationPlugin') plugin.noEffect('A changed file takes effect at the next start.');
  else if (name === 'connectionDotFilePlugin' || name === 'destinationDotFilePlugin')
    plugin.noEffect('It only draws a diagram.');
  else plugin.missing(`Java plugins do not run here: ${name}.`);
}
