// The JAAS login modules of ActiveMQ Classic and Artemis that read property files.
import { dirname, isAbsolute, join } from 'node:path';
import type { Login } from '../core';
import type { ConfigElement } from './element';
import { type ConfigFiles, startOf } from './config-files';
import { samePassword } from './login';
import { type ModuleEntry, parseLoginConfig } from './login-config';
import { isHash, matchesHash } from './password-hash';
import { replacePlaceholders } from './placeholders';
import { readProperties } from './properties';
import { ConfigError, formatPosition } from './report';

/** Who a client is, once it has logged in. */
export interface User {
  name: string | null;
  groups: string[];
}

/** A way to log in. `admitsGuests` is false where a client must prove who it is, whatever the file allows. */
export interface Authentication<Failure = never> {
  logIn(login: Login, admitsGuests: boolean): User | Failure;
  /** Whether anybody has a password or a certificate to log in with. */
  hasLogins: boolean;
}

export type Domain = Authentication<undefined>;

interface LoginModule extends Authentication<'failed' | 'ignored'> {
  /** The groups that it adds to a user whom an earlier module has accepted. */
  groupsOf?: ((name: string) => string[]) | undefined;
  /** The users that it knows, and those that its groups list. */
  names: { users: string[]; members: string[] };
}

export interface JaasContext {
  product: keyof typeof PRODUCTS;
  /** The name or path of login.config. */
  loginConfig: string;
  files: ConfigFiles;
  locate(resource: string): string | undefined;
  systemProperty(name: string): string | undefined;
}

/** The options of both products' modules start with this. */
const OPTION = 'org.apache.activemq.jaas.';
/** Each product's package of modules, and its word for a group. */
const PRODUCTS = {
  classic: { modules: OPTION, group: 'group' },
  artemis: { modules: 'org.apache.activemq.artemis.spi.core.security.jaas.', group: 'role' },
};

/** Reads one domain of login.config. What cannot be applied becomes the verdict on `plugin`. */
export function readDomain(name: string, plugin: ConfigElement, context: JaasContext): Domain {
  const file = context.locate(context.loginConfig);
  if (!file || !context.files.exists(file))
    return refuse(plugin, `It needs ${file ?? 'login.config'}, which is not there.`);
  const domains = parseLoginConfig(file, context.files.read(file, plugin.position));
  const entries = domains.get(name) ?? domains.get('other');
  if (!entries?.length) return refuse(plugin, `${file} has no login modules for the domain "${name}".`);
  return domainOf(entries, plugin, context);
}

function refuse(plugin: ConfigElement, reason: string): Domain {
  plugin.refuse(reason);
  return { hasLogins: false, logIn: () => undefined };
}

/** The domain of two property files beside the configuration, for where there is no login.config. */
export function readUserFiles(users: string, groups: string, plugin: ConfigElement, context: JaasContext): Domain {
  const { modules, group } = PRODUCTS[context.product];
  const options = new Map([
    [`${OPTION}properties.user`, users],
    [`${OPTION}properties.${group}`, groups],
  ]);
  // A module looks for its files beside the file of its position.
  const position = startOf(join(context.files.folder, users));
  const entry: ModuleEntry = { className: `${modules}PropertiesLoginModule`, flag: 'required', options, position };
  return domainOf([entry], plugin, context, `The users are those of ${users} and ${groups} beside the file.`);
}

/** `note` starts the verdict on `plugin`. */
function domainOf(entries: ModuleEntry[], plugin: ConfigElement, context: JaasContext, note?: string): Domain {
  const modules: (LoginModule & Pick<ModuleEntry, 'flag'>)[] = [];
  for (const entry of entries) {
    const module = readModule(entry, context);
    if (!module) {
      return refuse(plugin, `${formatPosition(entry.position)} names ${entry.className}, which does not run here.`);
    }
    modules.push({ ...module, flag: entry.flag });
  }
  const users = new Set(modules.flatMap(({ names }) => names.users));
  const stranger = modules.flatMap(({ names }) => names.members).find((member) => member && !users.has(member));
  const notes = [
    note,
    entries.some(({ options }) => options.get('reload') === 'true') &&
      'A change to the users or groups takes effect at the next start, despite reload=true.',
    stranger && `A group or role lists "${stranger}", who is no user. Spaces, quotes and case are part of a name.`,
  ].filter(Boolean);
  if (notes.length > 0) plugin.applied(notes.join(' '));

  return {
    hasLogins: modules.some(({ hasLogins }) => hasLogins),
    // The rules of Java's LoginContext.
    logIn(login, admitsGuests) {
      const accepted: User[] = [];
      for (const { flag, logIn, groupsOf } of modules) {
        if (groupsOf) accepted.push(...accepted.map(({ name }) => ({ name, groups: groupsOf(name ?? '') })));
        const result = logIn(login, admitsGuests);
        if (result === 'failed' && (flag === 'required' || flag === 'requisite')) return undefined;
        if (typeof result === 'string') continue;
        accepted.push(result);
        if (flag === 'sufficient') break;
      }
      return accepted[0] && { name: accepted[0].name, groups: accepted.flatMap(({ groups }) => groups) };
    },
  };
}

function readModule({ className, options, position }: ModuleEntry, context: JaasContext): LoginModule | undefined {
  const option = (name: string): string | undefined => {
    const text = options.get(name);
    return text && replacePlaceholders({ text, position }, (key) => (key === '/' ? '/' : context.systemProperty(key)));
  };
  const isOn = (name: string): boolean => option(name)?.toLowerCase() === 'true';
  const properties = (name: string, standard: string): Map<string, string> => {
    const named = option(OPTION + name) ?? standard;
    const folder = option('baseDir') ?? dirname(position.file);
    const file = context.locate(isAbsolute(named) ? named : join(folder, named));
    if (!file) throw new ConfigError(position, 'A property file on another machine is never fetched.');
    return readProperties(context.files, file, position);
  };
  // Neither product trims the members of a group, so in `admins=ann, bob` there is no "bob".
  const groupsIn = (groups: Map<string, string>, user: string): string[] =>
    [...groups].filter(([, members]) => members.split(',').includes(user)).map(([group]) => group);

  const namesIn = (users: Map<string, string>, groups: Map<string, string>): LoginModule['names'] => ({
    users: [...users.keys()],
    members: [...groups.values()].flatMap((members) => members.split(',')),
  });
  const { modules, group } = PRODUCTS[context.product];
  const isArtemis = context.product === 'artemis';

  switch (className) {
    case `${modules}PropertiesLoginModule`: {
      const [users, groups] = [properties('properties.user', 'user'), properties(`properties.${group}`, group)];
      const encoded = [...users.values()].filter((password) => /^ENC\(.*\)$/.test(password.trim()));
      const hashed = isArtemis && !options.has(`${OPTION}properties.password.codec`);
      if ((isArtemis || isOn('decrypt')) && encoded.some((password) => !hashed || !isHash(password))) {
        throw new ConfigError(position, 'Its users have encrypted passwords, which are not read.');
      }
      const accepts = (password: string, stored: string | undefined): boolean =>
        hashed && stored && isHash(stored) ? matchesHash(password, stored) : samePassword(password, stored);
      return {
        hasLogins: [...users.values()].some(Boolean),
        names: namesIn(users, groups),
        groupsOf: isArtemis ? (name) => groupsIn(groups, name) : undefined,
        logIn: ({ userName: name, password }, admitsGuests) =>
          name !== null && accepts(password ?? '', users.get(name)) && (password || admitsGuests)
            ? { name, groups: groupsIn(groups, name) }
            : 'failed',
      };
    }
    case `${modules}GuestLoginModule`: {
      const guest = {
        name: option(`${OPTION}guest.user`) ?? 'guest',
        groups: [option(`${OPTION}guest.${group}`) ?? 'guests'],
      };
      const onlyWithoutPassword = isOn('credentialsInvalidate');
      return {
        hasLogins: false,
        names: { users: [guest.name], members: [] },
        logIn: ({ password }, admitsGuests) =>
          admitsGuests && (password === null || !onlyWithoutPassword) ? guest : 'ignored',
      };
    }
    case `${modules}TextFileCertificateLoginModule`: {
      const [users, groups] = [properties('textfiledn.user', ''), properties(`textfiledn.${group}`, '')];
      const bySubject = new Map([...users].map(([name, subject]) => [subject, name]));
      const patterns = [...users].flatMap(([name, subject]) => {
        try {
          return /^\/.+\/$/.test(subject) ? { name, pattern: new RegExp(`^(?:${subject.slice(1, -1)})$`, 'u') } : [];
        } catch {
          throw new ConfigError(position, `The regular expression for the user ${name} cannot be applied.`);
        }
      });
      return {
        hasLogins: users.size > 0,
        names: namesIn(users, groups),
        logIn({ certificateSubject: subject }) {
          const name =
            subject && (bySubject.get(subject) ?? patterns.find(({ pattern }) => pattern.test(subject))?.name);
          return name ? { name, groups: groupsIn(groups, name) } : 'failed';
        },
      };
    }
    default:
      return undefined;
  }
}
