import type { PolicySettings } from '../classic-policies';
import type { Configuration, Support } from '../configuration';
import type { ConfigElement } from '../element';
import type { ConfigFiles } from '../files';
import { readConnectors } from './connectors';
import { readDestinations } from './destinations';
import { readDispatch } from './dispatch';
import { readPolicyEntries } from './policy-entries';
import { readRouting } from './routing';
import { loadSpringFile, type SpringSource } from './spring';

/** Reads an ActiveMQ Classic's `activemq.xml`. The verdicts are on the elements under `root`. */
export function readActiveMq(
  source: SpringSource,
  files: ConfigFiles,
  settings: PolicySettings,
): { root: ConfigElement; configuration: Omit<Configuration, 'report'> } {
  const { root, broker, locate } = loadSpringFile(source, files);
  const support: Support = {
    scheduler: broker.boolean('schedulerSupport') ?? false,
    advisories: broker.boolean('advisorySupport') ?? true,
    statistics: broker.list(['plugins'], 'statisticsBrokerPlugin').length > 0,
    persistent: broker.boolean('persistent') ?? true,
  };
  const entries = readPolicyEntries(broker);
  const dispatchFor = readDispatch(broker, entries);
  const routingFor = readRouting(broker, entries, support, settings);
  const configuration: Omit<Configuration, 'report'> = {
    brokerName: broker.string('brokerName') ?? 'localhost',
    policyFor: (destination) => ({ ...routingFor(destination), ...dispatchFor(destination) }),
    destinations: readDestinations(broker.child('destinations')),
    support,
    connectors: readConnectors(broker, files, locate),
  };
  return { root, configuration };
}
