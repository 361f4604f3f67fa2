import { JmsError } from '../../../jms/errors';
import type { Login, Rights } from '../../core';
import type { ConfigElement } from '../element';
import type { ConfigFiles } from '../config-files';
import { type Authentication, type Domain, type JaasContext, readDomain, type User } from '../jaas';
import { type Access, invalidLogin, samePassword } from '../login';
import { readAuthorization, splitGroups } from './authorization';
import type { SpringFile } from './spring';

const AUTHENTICATION_PLUGINS = [
  'simpleAuthenticationPlugin',
  'jaasAuthenticationPlugin',
  'jaasCertificateAuthenticationPlugin',
  'jaasDualAuthenticationPlugin',
];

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
  // The last plugin sees a connection first, and the others accept whom it has accepted.
  const last = authenticators.pop();
  for (const earlier of authenticators) earlier.noEffect('Only the last authentication plugin is asked.');
  if (!last) {
    for (const plugin of authorizers) {
      plugin.refuse('The file does not say who is in these groups. Add a <simpleAuthenticationPlugin> with the users.');
    }
    return undefined;
  }

  const { logIn, hasLogins } =
    last.name === 'simpleAuthenticationPlugin' ? readUsers(last) : readJaas(last, spring, files);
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

function readJaas(plugin: ConfigElement, { values, locate }: SpringFile, files: ConfigFiles): Authentication {
  plugin.noEffect('login.config is always looked for beside the file.', 'discoverLoginConfig');
  const loginConfig = values.system('java.security.auth.login.config') ?? 'login.config';
  const context: JaasContext = {
    product: 'classic',
    files,
    locate,
    loginConfig,
    systemProperty: (name: string) => values.system(name),
  };
  const domain = (attribute: string, standard: string): Domain =>
    readDomain(plugin.string(attribute) ?? standard, plugin, context);

  const byPassword = (modules: Domain, login: Login, admitsGuests: boolean): User => {
    const user = modules.logIn({ ...login, certificateSubject: undefined }, admitsGuests);
    if (!user) throw invalidLogin(login.userName);
    return { name: login.userName, groups: user.groups };
  };
  const byCertificate = (modules: Domain, { userName, certificateSubject }: Login, admitsGuests: boolean): User => {
    if (certificateSubject === undefined) {
      throw new JmsError('SecurityException', 'Unable to authenticate transport without SSL certificate.');
    }
    const user = modules.logIn({ userName: null, password: null, certificateSubject }, admitsGuests);
    if (!user) throw invalidLogin(userName, ` No user for client certificate: ${certificateSubject}`);
    return user;
  };

  const main = domain('configuration', 'activemq-domain');
  if (plugin.name !== 'jaasDualAuthenticationPlugin') {
    const check = plugin.name === 'jaasAuthenticationPlugin' ? byPassword : byCertificate;
    return { hasLogins: main.hasLogins, logIn: (login, admitsGuests) => check(main, login, admitsGuests) };
  }
  const overTls = domain('sslConfiguration', 'activemq-ssl-domain');
  return {
    hasLogins: main.hasLogins || overTls.hasLogins,
    logIn: (login, admitsGuests) =>
      login.secure ? byCertificate(overTls, login, admitsGuests) : byPassword(main, login, admitsGuests),
  };
}
