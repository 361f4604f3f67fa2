import type { PolicyFor } from '../../core';
import type { PolicySettings } from '../classic-policies';
import type { Configuration, Support } from '../configuration';
import type { ConfigElement } from '../element';
import type { ConfigFiles, MainFile } from '../config-files';
import { ConfigError } from '../report';
import { readAccess } from './access';
import { judgeBrokerSettings } from './broker-settings';
import { readConnectors } from './connectors';
import { readDeclaredDestinations } from './destinations';
import { readDispatch } from './dispatch';
import { readPolicyEntries } from './policy-entries';
import { readRouting } from './routing';
import { loadSpringFile } from './spring';

/** Reads an ActiveMQ Classic's `activemq.xml`. The verdicts are on the elements under `root`. */
export function readActiveMq(
  source: MainFile,
  files: ConfigFiles,
  settings: PolicySettings,
): { root: ConfigElement; configuration: Omit<Configuration, 'report'> } {
  const spring = loadSpringFile(source, files);
  const { root, broker, locate } = spring;
  const support: Support = {
    scheduler: broker.boolean('schedulerSupport') ?? false,
    advisories: broker.boolean('advisorySupport') ?? true,
    statistics: broker.list(['plugins'], 'statisticsBrokerPlugin').length > 0,
    persistent: broker.boolean('persistent') ?? true,
  };
  const entries = readPolicyEntries(broker);
  const dispatchFor = readDispatch(entries);
  const routingFor = readRouting(broker, entries, support, settings);
  const policyFor: PolicyFor = (destination) => ({ ...routingFor(destination), ...dispatchFor(destination) });
  const configuration: Omit<Configuration, 'report'> = {
    brokerName: readBrokerName(broker),
    policyFor,
    destinations: readDeclaredDestinations(broker, policyFor),
    support,
    populatesUserId: broker.boolean('populateJMSXUserID') ?? false,
    access: readAccess(spring, files),
    connectors: readConnectors(broker, files, locate),
  };
  judgeBrokerSettings(broker);
  spring.judgeRest();
  return { root, configuration };
}

/** `brokerName` is often a placeholder that only the team's server sets, so an unset one does not stop the start. */
function readBrokerName(broker: ConfigElement): string {
  try {
    return (broker.string('brokerName') ?? 'localhost').replace(/[^\w.:-]/g, '_');
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    broker.missing(`${error.reason} The broker is named localhost.`, 'brokerName');
    return 'localhost';
  }
}
