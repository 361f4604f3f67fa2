// The verdicts on those parts of <core> that no reader applies.
import { join } from 'node:path';
import { startOf } from '../config-files';
import type { ConfigElement } from '../element';
import { readProperties } from '../properties';
import { ABOUT_ACCESS, JMX, LOGGING, MEMORY, NETWORK, PROCESS, SEVERAL_BROKERS, STORE } from '../reasons';
import type { BrokerFile } from './file';
import { addToReport } from './values';

/** By the pattern of its name, why no application notices an element. */
export type WithoutEffect = [name: RegExp, reason: string][];
/** The settings that the broker has in one position only: that value, and what differs with another. */
export type Fixed = Record<string, [value: string, difference: string]>;

const WITHOUT_EFFECT: WithoutEffect = [
  [/^(jmx-|message-counter-|metrics|view-permission-|management-(message-)?rbac)/, JMX],
  [
    /^(journal-|(paging|bindings|large-messages|node-manager-lock)-directory$|create-\w+-dir$|page-|read-whole-page$|large-message-sync$|log-journal-|store$|max-redelivery-records$|purge-page-folders$)/,
    STORE,
  ],
  [/^(global-max-|max-disk-usage$|min-disk-free$|disk-scan-period$|memory-)/, MEMORY],
  [
    /^((scheduled-)?thread-pool-|graceful-shutdown-|critical-analyzer|server-dump-|async-connection-|message-expiry-thread-|log-delegate-|resolve-protocols$|network-check-|transaction-timeout-scan-)/,
    PROCESS,
  ],
  [
    /^(connectors|discovery-groups|cluster-(user|password)|grouping-handler|internal-naming-prefix|mirror-.*)$/,
    SEVERAL_BROKERS,
  ],
  [/^(amqp|mqtt)-/, 'It is for a protocol that is not served here.'],
  [/^connection-ttl-/, 'The broker never drops a silent client on this machine, which may be in a debugger.'],
  [
    /^(security-invalidation-|auth\w+-cache-|configuration-file-refresh-)/,
    'A changed file takes effect at the next start.',
  ],
  [/^(mask-password|password-codec)$/, 'No masked password is needed.'],
  [/^suppress-session-notifications$/, 'The broker sends no management notifications.'],
];

const FIXED: Fixed = {
  'management-address': ['activemq.management', 'Management messages are not answered here.'],
  'management-notification-address': ['activemq.notifications', 'The broker sends no management notifications.'],
  'persist-delivery-count-before-delivery': ['false', 'A delivery is not counted on disk before it is made.'],
  'transaction-timeout': ['300000', 'The broker does not end an XA transaction after this time.'],
  'persist-id-cache': ['true', 'Whether duplicate ids outlast a restart cannot be set here.'],
};

const MISSING: Record<string, string> = {
  bridges: NETWORK,
  federations: NETWORK,
  'cluster-connections': NETWORK,
  'broker-connections': NETWORK,
  'ha-policy': 'The broker has no backup, and is never one.',
  'broadcast-groups': 'The broker does not announce itself, so clients cannot discover it.',
  'connection-routers': 'No client is turned away or sent to another broker here.',
  'connector-services': 'Java code does not run here.',
  'resource-limit-settings': 'A user’s sessions and queues are not limited here.',
  'temporary-queue-namespace': 'A temporary queue has the address settings of its own name here.',
};

/** Gives a verdict on each child that no reader has taken and that the tables name. */
export function judgeChildren(parent: ConfigElement, withoutEffect: WithoutEffect, fixed: Fixed): void {
  for (const child of parent.elements.filter(({ judged }) => !judged)) {
    const reason = withoutEffect.find(([pattern]) => pattern.test(child.name))?.[1];
    if (reason) child.noEffect(reason);
    else if (Object.hasOwn(fixed, child.name)) {
      judgeFixed(child, child.text(), fixed[child.name]!);
    }
  }
}

export function judgeAttributes(element: ConfigElement, fixed: Fixed): void {
  for (const [name, rule] of Object.entries(fixed)) {
    if (element.has(name)) judgeFixed(element, element.string(name)!, rule, name);
  }
}

function judgeFixed(
  element: ConfigElement,
  text: string,
  [value, difference]: Fixed[string],
  ...attribute: string[]
): void {
  if (text.trim().toLowerCase() === value.toLowerCase()) element.noEffect('It is Artemis’s default.', ...attribute);
  else element.missing(difference, ...attribute);
}

/** Call this after all readers, whose verdicts it keeps. Where security is off, nothing is taken to restrict access. */
export function judgeBrokerSettings(file: BrokerFile, secured: boolean): void {
  const { core } = file;
  judgeChildren(core, WITHOUT_EFFECT, FIXED);
  for (const child of core.elements.filter(({ judged }) => !judged)) {
    const { name } = child;
    if (!child.content && child.elements.length === 0 && child.attributes.size === 0) child.noEffect('It is empty.');
    else if (Object.hasOwn(MISSING, name)) child.missing(MISSING[name]!);
    else if (/^(broker-plugins|remoting-\w+-interceptors)$/.test(name)) {
      for (const plugin of child.applied().elements) if (!plugin.judged) judgePlugin(plugin, secured);
    } else if (name === 'reject-empty-validated-user') {
      if (secured || child.text() !== 'true') child.noEffect('It refuses no message of this broker’s clients.');
      else child.refuse('Messages without a validated user would be accepted here.');
    } else if (secured && (name === 'literal-match-markers' || ABOUT_ACCESS.test(name))) {
      child.refuse('It seems to decide about access, and it cannot be applied.');
    }
  }
  for (const other of file.root.elements.filter(({ judged }) => !judged)) {
    if (ABOUT_ACCESS.test(other.name)) other.refuse('It seems to decide about access, and it belongs in <core>.');
  }
  judgeBrokerProperties(file);
}

function judgePlugin(plugin: ConfigElement, secured: boolean): void {
  const className = (plugin.attributes.get('class-name') ?? plugin.content)?.text.trim() ?? plugin.name;
  if (className.endsWith('.LoggingActiveMQServerPlugin')) plugin.noEffect(LOGGING);
  else if (secured && ABOUT_ACCESS.test(className)) {
    plugin.refuse(`${className} seems to decide about access, and Java code does not run here.`);
  } else plugin.missing(`Java code does not run here: ${className}.`);
}

/** Artemis lets a broker.properties beside the file override it. */
function judgeBrokerProperties({ root, files }: BrokerFile): void {
  const path = join(files.folder, 'broker.properties');
  const names = files.exists(path) ? [...readProperties(files, path, startOf(path)).keys()] : [];
  if (names.length === 0) return;
  const entry = addToReport(root, 'broker.properties', startOf(path));
  if (names.some((name) => /^(security|jaas)|ClientAuth$/.test(name)))
    entry.refuse('It has rules about access, and it is not read.');
  else entry.missing('Artemis lets this file override broker.xml. It is not read here.');
}
