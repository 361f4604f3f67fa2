import type { PolicySettings } from '../classic-policies';
import type { ConfigFiles, MainFile } from '../config-files';
import type { Configuration } from '../configuration';
import type { ConfigElement } from '../element';
import { readAcceptors } from './acceptors';
import { judgeBrokerSettings } from './broker-settings';
import { loadBrokerFile } from './file';
import { readWildcardSyntax } from './matching';
import { readPolicies } from './policies';
import { readSecurity } from './security';
import { addToReport, booleanIn, only } from './values';

/** Reads an ActiveMQ Artemis's `broker.xml`. The verdicts are on the elements under `root`. */
export function readArtemis(
  source: MainFile,
  files: ConfigFiles,
  { deadLetterPrefix, deadLetterSuffix }: PolicySettings,
): { root: ConfigElement; configuration: Omit<Configuration, 'report'> } {
  const file = loadBrokerFile(source, files);
  const { root, core } = file;
  if (deadLetterPrefix || deadLetterSuffix) {
    addToReport(core, 'dead-letter prefix or suffix').missing(
      'The file’s address settings decide. Use <auto-create-dead-letter-resources>.',
    );
  }
  const persistent = booleanIn(only(core, 'persistence-enabled')) ?? true;
  const syntax = readWildcardSyntax(core);
  const { addressOf, ...policies } = readPolicies(file, syntax, persistent);
  const { enabled, access, domain } = readSecurity(file, syntax, addressOf);
  const configuration: Omit<Configuration, 'report'> = {
    ...policies,
    like: 'artemis',
    brokerName: 'localhost',
    support: { scheduler: true, advisories: false, statistics: false, persistent },
    populatesUserId: booleanIn(only(core, 'populate-validated-user')) ?? false,
    access,
    connectors: readAcceptors(file, domain),
  };
  only(core, 'name')?.noEffect('No client is told the broker’s name.');
  judgeBrokerSettings(file, enabled);
  return { root, configuration };
}
