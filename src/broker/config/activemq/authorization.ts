import { type Destination, isComposite, isTemporary, membersOf } from '../../../jms/destination';
import type { Right, Rights } from '../../core';
import type { ConfigElement } from '../element';
import type { User } from '../jaas';
import { DestinationMap } from './destination-map';
import { readEntryDestination } from './destinations';

interface Entry extends Record<Right, string[]> {
  /** The three lists as written. ActiveMQ treats entries with the same lists as equal, whatever their destinations. */
  signature: string;
}

const GROUP_CLASS = 'org.apache.activemq.jaas.GroupPrincipal';

/** Reads an `<authorizationPlugin>`, and returns what it lets a user do. */
export function readAuthorization(plugin: ConfigElement): (user: User) => Rights {
  const map = plugin.child('map')?.child('authorizationMap');
  if (!map) plugin.refuse('Only an <authorizationMap> in its <map> can be applied. LDAP is never asked.');
  if (map) checkGroupClass(map);
  const entries = new DestinationMap(
    (map?.list(['authorizationEntries'], 'authorizationEntry') ?? []).map((element) => {
      const destination = readEntryDestination(element);
      if (!destination) throw element.error('<authorizationEntry> needs queue or topic.');
      return { destination, value: readEntry(element) };
    }),
  );
  const defaults = (map?.list(['defaultEntry'], 'authorizationEntry') ?? []).slice(-1).map(readEntry);
  const temporary = map
    ?.list(['tempDestinationAuthorizationEntry'], 'tempDestinationAuthorizationEntry')
    .map((element) =>
      element.noEffect('This entry is for all temporary destinations.', 'queue', 'topic', 'tempQueue', 'tempTopic'),
    )
    .map(readEntry)
    .at(-1);

  /** For a composite, ActiveMQ counts only the entries that all its members have. */
  function entriesFor(destination: Destination): Entry[] {
    const [first = [], ...others] = membersOf(destination).map((member) => entries.matching(member, false));
    const shared = first.filter(({ signature }) =>
      others.every((each) => each.some((it) => it.signature === signature)),
    );
    return [...shared, ...defaults];
  }

  return ({ name, groups }) => {
    const grants = (entry: Entry, right: Right): boolean =>
      entry[right].some((group) => group === '*' || groups.includes(group));
    function allows(right: Right, destination: Destination): boolean {
      if (!isTemporary(destination)) return entriesFor(destination).some((entry) => grants(entry, right));
      // Without an entry for them, temporary destinations are open to every user.
      if (temporary && !grants(temporary, right)) return false;
      return !isComposite(destination) || membersOf(destination).every((member) => allows(right, member));
    }
    const readsAll = (wildcard: Destination): boolean =>
      [...entries.containing(wildcard), ...defaults].some((entry) => grants(entry, 'read'));
    return { userName: name, allows, readsAll };
  };
}

function readEntry(element: ConfigElement): Entry {
  checkGroupClass(element);
  const [read, write, admin] = ['read', 'write', 'admin'].map((right) => element.string(right));
  return {
    read: splitGroups(read),
    write: splitGroups(write),
    admin: splitGroups(admin),
    signature: JSON.stringify([read, write, admin]),
  };
}

function checkGroupClass(element: ConfigElement): void {
  if ((element.string('groupClass') ?? GROUP_CLASS) === GROUP_CLASS) return;
  element.refuse(`Only groups of the class ${GROUP_CLASS} can be applied.`, 'groupClass');
}

export function splitGroups(list = ''): string[] {
  return list
    .split(',')
    .map((group) => group.trim())
    .filter(Boolean);
}
