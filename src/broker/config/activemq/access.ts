import { join } from 'node:path';
import { JmsError } from '../../../jms/errors';
import type { Rights } from '../../core';
import type { ConfigElement } from '../element';
import type { ConfigFiles } from '../config-files';
import { type Authentication, type Domain, type JaasContext, readDomain, readUserFiles, type User } from '../jaas';
import { type Access, invalidLogin, samePassword } from '../login';
import { readAuthorization, splitGroups } from './authorization';
import type { SpringFile } from './spring';

const AUTHENTICATION_PLUGINS = [
  'simpleAuthenticationPlugin',
  'jaasAuthenticationPlugin',
  'jaasCertificateAuthenticationPlugin',
  'jaasDualAuthenticationPlugin',
];

const LOGIN_CONFIG_PROPERTY = 'java.security.auth.login.config';
const USERS_FILE = 'users.properties';
const GROUPS_FILE = 'groups.properties';

/** Who may connect and what each may do. Undefined if the file leaves the broker open. */
export function readAccess(spring: SpringFile, files: ConfigFiles): Access | undefined {
  // A second <plugins> would replace the first, and a rule about access must not be lost that way.
  const second = spring.broker.children('plugins')[1];
  if (second) throw second.error('<broker> has more than one <plugins>. Put all plugins in one.');
  const plugins = (...names: string[]): ConfigElement[] =>
    spring.broker.list(['plugins'], ...names).map((plugin) => plugin.governsAccess());
  const authenticators = plugins(...AUTHENTICATION_PLUGINS);
  const authorizers = plugins('authorizationPlugin');
  const maps = authorizers.map(readAuthorization);
  // ActiveMQ asks the last plugin first, and the earlier ones skip a connection that is already authenticated.
  const last = authenticators.pop();
  for (const earlier of authenticators) earlier.noEffect('Only the last authentication plugin is asked.');
  const authentication = last ? readAuthentication(last, spring, files) : readAmazonUsers(authorizers, spring, files);
  if (!authentication) return undefined;

  const { logIn, hasLogins } = authentication;
  return {
    hasLogins,
    authenticate(login, admitsGuests) {
      const user = logIn(login, admitsGuests);
      return maps.length === 0
        ? undefined
        : allOf(
            user,
            maps.map((rightsOf) => rightsOf(user)),
          );
    },
  };
}

function readAuthentication(plugin: ConfigElement, spring: SpringFile, files: ConfigFiles): Authentication {
  return plugin.name === 'simpleAuthenticationPlugin'
    ? readUsers(plugin)
    : readJaas(plugin, jaasContext(spring, files));
}

/** Amazon MQ keeps its users outside the file, and allows no authentication plugin in it. */
function readAmazonUsers(
  authorizers: ConfigElement[],
  spring: SpringFile,
  files: ConfigFiles,
): Authentication | undefined {
  const [first] = authorizers;
  const isAmazon = spring.root === spring.broker;
  const users = first && isAmazon ? readStockUsers(first, jaasContext(spring, files)) : undefined;
  if (users) return byPassword(users);
  const remedy = isAmazon
    ? `Put ${USERS_FILE} (user=password) and ${GROUPS_FILE} (group=user,user) beside it.`
    : 'Add a <simpleAuthenticationPlugin> with the users.';
  for (const plugin of authorizers) plugin.refuse(`The file does not say who is in these groups. ${remedy}`);
  return undefined;
}

/** The domain of ActiveMQ's own login.config. Undefined unless both of its files are beside the configuration. */
function readStockUsers(plugin: ConfigElement, context: JaasContext): Domain | undefined {
  const { files } = context;
  // Both are looked for, so that the editor notices when either appears.
  if ([USERS_FILE, GROUPS_FILE].map((name) => files.exists(join(files.folder, name))).includes(false)) return undefined;
  return readUserFiles(USERS_FILE, GROUPS_FILE, plugin, context);
}

function allOf(user: User, all: Rights[]): Rights {
  return {
    userName: user.name,
    allows: (right, destination) => all.every((rights) => rights.allows(right, destination)),
    readsAll: (wildcard) => all.every((rights) => rights.readsAll(wildcard)),
  };
}

function readUsers(plugin: ConfigElement): Authentication {
  const users = new Map(
    plugin.list(['users'], 'authenticationUser').map((user) => {
      const details = { password: user.string('password'), groups: splitGroups(user.string('groups')) };
      return [user.required('username'), details];
    }),
  );
  const allowsAnonymous = plugin.boolean('anonymousAccessAllowed') ?? false;
  const anonymous = {
    name: plugin.string('anonymousUser') ?? 'anonymous',
    groups: [plugin.string('anonymousGroup') ?? 'anonymous'],
  };
  return {
    hasLogins: [...users.values()].some(({ password }) => password),
    logIn({ userName, password }, admitsGuests) {
      if (allowsAnonymous && admitsGuests && userName === null && password === null) return anonymous;
      const user = userName === null ? undefined : users.get(userName);
      if (!user || !samePassword(password, user.password) || !(password || admitsGuests)) throw invalidLogin(userName);
      return { name: userName, groups: user.groups };
    },
  };
}

function jaasContext({ values, locate }: SpringFile, files: ConfigFiles): JaasContext {
  const loginConfig = values.system(LOGIN_CONFIG_PROPERTY) ?? 'login.config';
  return { product: 'classic', files, locate, loginConfig, systemProperty: (name) => values.system(name) };
}

function readJaas(plugin: ConfigElement, context: JaasContext): Authentication {
  plugin.noEffect('login.config is always looked for beside the file.', 'discoverLoginConfig');
  const name = plugin.string('configuration') ?? 'activemq-domain';
  if (plugin.name === 'jaasAuthenticationPlugin') {
    // A team that leaves ActiveMQ's own login.config as it is often keeps only the two files that it names.
    const isStock = name === 'activemq' && !hasLoginConfig(context);
    return byPassword((isStock ? readStockUsers(plugin, context) : undefined) ?? readDomain(name, plugin, context));
  }
  const main = readDomain(name, plugin, context);
  if (plugin.name === 'jaasCertificateAuthenticationPlugin') return byCertificate(main);
  const plain = byPassword(main);
  const overTls = byCertificate(
    readDomain(plugin.string('sslConfiguration') ?? 'activemq-ssl-domain', plugin, context),
  );
  return {
    hasLogins: plain.hasLogins || overTls.hasLogins,
    logIn: (login, admitsGuests) => (login.secure ? overTls : plain).logIn(login, admitsGuests),
  };
}

function hasLoginConfig({ files, locate, loginConfig, systemProperty }: JaasContext): boolean {
  return systemProperty(LOGIN_CONFIG_PROPERTY) !== undefined || files.exists(locate(loginConfig)!);
}

function byPassword(domain: Domain): Authentication {
  return {
    hasLogins: domain.hasLogins,
    logIn(login, admitsGuests) {
      const user = domain.logIn({ ...login, certificateSubject: undefined }, admitsGuests);
      if (!user) throw invalidLogin(login.userName);
      return { name: login.userName, groups: user.groups };
    },
  };
}

function byCertificate(domain: Domain): Authentication {
  return {
    hasLogins: domain.hasLogins,
    logIn({ userName, certificateSubject }, admitsGuests) {
      if (certificateSubject === undefined) {
        throw new JmsError('SecurityException', 'Unable to authenticate transport without SSL certificate.');
      }
      const user = domain.logIn({ userName: null, password: null, certificateSubject }, admitsGuests);
      if (!user) throw invalidLogin(userName, ` No user for client certificate: ${certificateSubject}`);
      return user;
    },
  };
}
