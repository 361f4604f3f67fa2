// Finds the users of a broker.xml, which Artemis keeps in files beside it.
import { join } from 'node:path';
import type { ConfigElement } from '../element';
import { type Domain, type JaasContext, readDomain, readUserFiles } from '../jaas';
import type { BrokerFile } from './file';

export interface Users extends Domain {
  /** The domain of login.config. */
  domain: string;
}

/** Undefined if no file names any users. What cannot be applied becomes the verdict on `security`. */
export function readUsers(file: BrokerFile, security: ConfigElement): Users | undefined {
  const { files, locate, systemProperty } = file;
  const given = systemProperty('java.security.auth.login.config');
  const context: JaasContext = {
    product: 'artemis',
    loginConfig: given ?? 'login.config',
    files,
    locate,
    systemProperty,
  };
  const domain = readBootstrap(file);
  if (given || files.exists(join(files.folder, 'login.config'))) {
    return { ...readDomain(domain, security, context), domain };
  }

  // A container image has its own login.config, and takes only these two files from the team.
  if (!files.exists(join(files.folder, 'artemis-users.properties'))) return undefined;
  return { ...readUserFiles('artemis-users.properties', 'artemis-roles.properties', security, context), domain };
}

/** The domain that bootstrap.xml names. Only what that file says about access joins the report. */
function readBootstrap({ root, files, parse }: BrokerFile): string {
  const path = join(files.folder, 'bootstrap.xml');
  const elements = files.exists(path) ? parse(path).elements.filter(({ name }) => name.includes('security')) : [];
  root.elements.push(...elements.map((element) => element.governsAccess()));
  for (const manager of elements.filter(({ name }) => name === 'security-manager')) {
    manager.refuse('It is Java code that decides who may log in. Only <jaas-security> can be applied.');
  }
  const jaas = elements.find(({ name }) => name === 'jaas-security');
  return jaas?.applied().string('domain') ?? 'activemq';
}
