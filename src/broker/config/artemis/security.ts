import { JmsError } from '../../../jms/errors';
import type { Login, Permission, Permits, Rights } from '../../core';
import type { ConfigElement } from '../element';
import type { User } from '../jaas';
import type { Access } from '../login';
import type { BrokerFile } from './file';
import { hasWildcard, matcher, readMatch, type WildcardSyntax } from './matching';
import { readUsers } from './users';
import { addToReport, booleanIn, only } from './values';

const PERMISSIONS = new Map<string, Permission>([
  ['send', 'SEND'],
  ['consume', 'CONSUME'],
  ['browse', 'BROWSE'],
  ['createAddress', 'CREATE_ADDRESS'],
  ['deleteAddress', 'DELETE_ADDRESS'],
  ['createDurableQueue', 'CREATE_DURABLE_QUEUE'],
  ['deleteDurableQueue', 'DELETE_DURABLE_QUEUE'],
  ['createNonDurableQueue', 'CREATE_NON_DURABLE_QUEUE'],
  ['deleteNonDurableQueue', 'DELETE_NON_DURABLE_QUEUE'],
  ['createTempQueue', 'CREATE_NON_DURABLE_QUEUE'],
  ['deleteTempQueue', 'DELETE_NON_DURABLE_QUEUE'],
]);
const NO_USERS = 'There is no login.config or artemis-users.properties beside the file';

/** The roles that have each permission under one `<security-setting>`. */
type Grants = Map<Permission, string[]>;

export interface Security {
  enabled: boolean;
  /** Undefined if everybody may do everything. */
  access?: Access;
  /** The domain of login.config, if logins are checked. */
  domain?: string;
}

/** Who may connect and what each may do. `addressOf` gives the address that the file gives a queue. */
export function readSecurity(
  file: BrokerFile,
  syntax: WildcardSyntax,
  addressOf: (queue: string) => string | undefined,
): Security {
  const { core } = file;
  const [toggle, parent] = [only(core, 'security-enabled'), only(core, 'security-settings')];
  if (booleanIn(toggle) === false) {
    parent?.noEffect('<security-enabled> is false.');
    return { enabled: false };
  }
  // Security is on by default, so the verdict on the users may need an entry that the file does not have.
  const security = toggle ?? addToReport(core, 'security-enabled');
  const byMatch = readSettings(parent?.governsAccess(), syntax);
  const rightsOf = rightsFrom(byMatch, syntax, addressOf);
  const users = readUsers(file, security);
  if (users) {
    const authenticate = (login: Login, admitsGuests: boolean): Rights => {
      const user = users.logIn(login, admitsGuests);
      if (!user) throw invalidLogin(login);
      return rightsOf({ ...user, name: login.userName ?? user.name });
    };
    return { enabled: true, access: { hasLogins: users.hasLogins, authenticate }, domain: users.domain };
  }

  const lists = [...byMatch.values()].flatMap((grants) => [...grants.values()]);
  const roles = [...new Set(lists.flat())];
  if (byMatch.size === 0) {
    security.missing(`${NO_USERS}, and it has no security settings. Everybody may do everything here.`);
    return { enabled: true };
  }
  // Where all roles have the same permissions, only the check of the password is lost.
  if (lists.some((list) => list.length > 0 && roles.some((role) => !list.includes(role)))) {
    security.refuse(
      `${NO_USERS}, so it is unknown who has which role. Add artemis-users.properties (NAME = PASSWORD) and artemis-roles.properties (ROLE = NAME,NAME).`,
    );
  } else {
    security.missing(
      `${NO_USERS}. Any login from this machine is accepted, with the permissions of ${roles.join(', ') || 'no role'}.`,
    );
  }
  const authenticate = (login: Login, admitsGuests: boolean): Rights => {
    if (!admitsGuests) throw invalidLogin(login);
    return rightsOf({ name: login.userName, groups: roles });
  };
  return { enabled: true, access: { hasLogins: false, authenticate } };
}

function invalidLogin({ address = 'the client', userName, certificateSubject = 'unavailable' }: Login): JmsError {
  return new JmsError(
    'SecurityException',
    `AMQ229031: Unable to validate user from ${address}. Username: ${userName}; SSL certificate subject DN: ${certificateSubject}`,
  );
}

function readSettings(parent: ConfigElement | undefined, syntax: WildcardSyntax): Map<string, Grants> {
  for (const plugin of parent?.children('security-setting-plugin') ?? []) {
    plugin.refuse('It is Java code that decides who may do what. LDAP is never asked.');
  }
  const split = (list: string): string[] =>
    list
      .split(',')
      .map((role) => role.trim())
      .filter(Boolean);
  const mappings = (parent?.children('role-mapping') ?? []).map((mapping) => ({
    from: mapping.required('from').trim(),
    to: split(mapping.required('to')),
  }));
  const byMatch = new Map<string, Grants>();
  const elements = new Map<string, ConfigElement>();
  for (const setting of parent?.children('security-setting') ?? []) {
    const grants: Grants = new Map();
    for (const element of setting.children('permission')) {
      const type = element.required('type');
      const permission = PERMISSIONS.get(type);
      if (!permission) {
        const isManagement = ['manage', 'view', 'edit'].includes(type);
        element.noEffect(
          isManagement ? 'There is no management address here.' : 'Artemis has no such permission, and ignores it too.',
        );
        continue;
      }
      const named = split(element.string('roles') ?? '');
      const mapped = mappings.filter(({ to }) => to.some((role) => named.includes(role))).map(({ from }) => from);
      grants.set(permission, [...(grants.get(permission) ?? []), ...named, ...mapped]);
    }
    const match = readMatch(setting, syntax);
    elements.get(match)?.noEffect('As in Artemis, a later setting with the same match replaces it.');
    elements.set(match, setting);
    byMatch.set(match, grants);
  }
  return byMatch;
}

/** Only the most specific setting counts: unlike address settings, these are not merged. */
function rightsFrom(
  byMatch: Map<string, Grants>,
  syntax: WildcardSyntax,
  addressOf: (queue: string) => string | undefined,
): (user: User) => Rights {
  const matching = matcher(byMatch, syntax);
  const exactly = (match: string): Grants | undefined => (hasWildcard(match, syntax) ? undefined : byMatch.get(match));
  return ({ name: userName, groups }) => {
    const permits: Permits = (permission, named, queue) => {
      const address = (queue === named ? addressOf(queue) : undefined) ?? named;
      const has = (grants: Grants | undefined): boolean =>
        grants?.get(permission)?.some((role) => groups.includes(role)) ?? false;
      if (queue === undefined) return has(matching(address)[0]);
      // `address.queue` is the older way to name one queue, and it can only add the right to read.
      const reads = permission === 'CONSUME' || permission === 'BROWSE';
      return (
        has(exactly(`${address}::${queue}`) ?? matching(address)[0]) || (reads && has(exactly(`${address}.${queue}`)))
      );
    };
    return {
      userName,
      permits,
      allows(right, { kind, name }) {
        const permission = ({ read: 'CONSUME', write: 'SEND', admin: 'CREATE_DURABLE_QUEUE' } as const)[right];
        return kind === 'queue' ? permits(permission, name, name) : permits(permission, name);
      },
      readsAll: ({ name }) => permits('CONSUME', name),
    };
  };
}
