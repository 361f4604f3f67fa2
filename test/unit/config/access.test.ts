import { describe, expect, it } from 'vitest';
import { DestinationMap } from '../../../src/broker/config/activemq/destination-map.ts';
import { admission } from '../../../src/broker/config/login.ts';
import { reportOn } from '../../../src/broker/config/read.ts';
import { queue } from '../../../src/jms/destination.ts';
import { readBroker, saveConfig, subjects } from '../../support/servers/read-config.ts';

const users = `<simpleAuthenticationPlugin anonymousAccessAllowed="true"><users>
  <authenticationUser username="ann" password="secret" groups="staff"/>
  <authenticationUser username="blank" password=""/>
</users></simpleAuthenticationPlugin>`;
const rights = (entries: string) =>
  `<authorizationPlugin><map><authorizationMap><authorizationEntries>${entries}</authorizationEntries></authorizationMap></map></authorizationPlugin>`;
const jaas = '<jaasAuthenticationPlugin configuration="a"/>';
const PROPERTIES = 'org.apache.activemq.jaas.PropertiesLoginModule';
const GUEST = 'org.apache.activemq.jaas.GuestLoginModule';
const jaasFiles = (modules: string) => ({
  'login.config': `a { ${modules} };`,
  user: 'ann=secret',
  group: 'staff=ann',
});

function admits({ authenticate }: ReturnType<typeof admission>, userName: string | null, password: string | null) {
  try {
    authenticate!({ userName, password });
    return true;
  } catch (error) {
    expect(error).toMatchObject({ type: 'SecurityException' });
    return false;
  }
}

describe('a rule about access that cannot be applied', () => {
  it.each([
    [
      '<authorizationPlugin>',
      `${users}<authorizationPlugin><map><cachedLDAPAuthorizationMap/></map></authorizationPlugin>`,
    ],
    ['<authorizationPlugin>', rights('<authorizationEntry queue=">" read="a"/>')],
    ['<authorizationEntry raed>', users + rights('<authorizationEntry queue=">" raed="a"/>')],
    ['<authorizationEntry groupClass>', users + rights('<authorizationEntry queue=">" groupClass="a.Role"/>')],
    [
      '<userPasswords>',
      '<simpleAuthenticationPlugin><userPasswords><map/></userPasswords></simpleAuthenticationPlugin>',
    ],
    ['<jaasAuthenticationPlugin>', jaas],
    ['<bean>', '<bean class="com.shop.TokenAuthPlugin"/>'],
    ['<shiroPlugin>', '<bean class="org.apache.activemq.shiro.ShiroPlugin"/>'],
    ['<ref>', '<ref bean="elsewhere"/>'],
  ])('refuses the start: %s, case %#', (subject, plugins) => {
    expect(subjects(reportOn(saveConfig(`<broker><plugins>${plugins}</plugins></broker>`)), 'refused')).toEqual([
      subject,
    ]);
    expect(() => readBroker(`<plugins>${plugins}</plugins>`)).toThrow(/activemq\.xml:\d+:\d+: </);
  });

  it.each([
    ['<messageAuthorizationPolicy><bean class="a.B"/></messageAuthorizationPolicy>', '', /Java code/],
    ['', 'plugins="#unknown"', /No bean has this id/],
    [`<plugins>${users}</plugins><plugins/>`, '', /more than one <plugins>/],
    [users, '', /<simpleAuthenticationPlugin>/],
  ])('refuses the start outside <plugins>, case %#', (elements, attributes, cause) => {
    expect(() => readBroker(elements, attributes)).toThrow(cause);
  });

  it('refuses a plugin with two domains if only one of them can be applied', () => {
    const dual = '<plugins><jaasDualAuthenticationPlugin configuration="absent" sslConfiguration="a"/></plugins>';
    expect(() => readBroker(dual, '', jaasFiles(`${PROPERTIES} required reload=true;`))).toThrow('domain "absent"');
  });

  it('refuses what is unread in a bean that the plugin refers to', () => {
    const xml = `<beans><authorizationMap id="m" odd="1"/><broker><plugins>${users}<authorizationPlugin map="#m"/></plugins></broker></beans>`;
    expect(subjects(reportOn(saveConfig(xml)), 'refused')).toEqual(['<authorizationMap odd>']);
  });

  it.each([
    ['org.apache.activemq.jaas.LDAPLoginModule required connectionPassword=hunter2;', /login\.config:1:5 names .*LDAP/],
    [`${PROPERTIES} required password=a/hunter2;`, /login\.config:1:\d+: An option or ";" is expected here/],
    [`${PROPERTIES} needed;`, /One of required/],
    [`${PROPERTIES} required org.apache.activemq.jaas.properties.user=absent;`, /There is no file .*absent/],
    ['', /no login modules for the domain "a"/],
  ])('refuses the login module %s', (modules, cause) => {
    const read = () => readBroker(`<plugins>${jaas}</plugins>`, '', jaasFiles(modules));
    expect(read).toThrow(cause);
    expect(read).not.toThrow('hunter2');
  });
});

describe('who is admitted', () => {
  const given = { userName: 'me', password: 'mine' };

  it.each([
    ['simple authentication', users, {}],
    ['JAAS', jaas, jaasFiles(`${PROPERTIES} sufficient; ${GUEST} sufficient;`)],
  ])('admits no guest beyond loopback with %s', (_, plugin, files) => {
    const { access } = readBroker(`<plugins>${plugin}</plugins>`, '', files);
    const [near, far] = [admission(access, undefined, true), admission(access, given, false)];
    expect([admits(near, null, null), admits(near, 'blank', '')]).toEqual([true, true]);
    expect([admits(far, null, null), admits(far, 'blank', ''), admits(far, 'ann', 'wrong')]).toEqual([
      false,
      false,
      false,
    ]);
    expect([admits(far, 'ann', 'secret'), admits(far, 'me', 'mine')]).toEqual([true, true]);
  });

  it('lets a required module overrule a guest module', () => {
    const { access } = readBroker(
      `<plugins>${jaas}</plugins>`,
      '',
      jaasFiles(`${PROPERTIES} required; ${GUEST} sufficient;`),
    );
    expect(admits(admission(access, undefined, true), 'ann', 'wrong')).toBe(false);
  });

  it('gives every right to a login that is new in each run', () => {
    const { access } = readBroker(`<plugins>${users}${rights('')}</plugins>`);
    const [first, second] = [admission(access, undefined, true), admission(access, undefined, true)];
    expect(first.authenticate!(first.login!)).toBeUndefined();
    expect(admits(second, first.login!.userName, first.login!.password)).toBe(false);
    expect(first.authenticate!({ userName: 'ann', password: 'secret' })!.allows('read', queue('a'))).toBe(false);
  });
});

describe('a destination map', () => {
  const mapOf = (names: string[]) =>
    new DestinationMap(names.map((name) => ({ destination: queue(name), value: name })));

  it.each([
    ['a.b', ['>', 'a.>', 'a.b'], 'a.b'],
    ['a', ['>', 'a.>'], 'a.>'],
    ['a.b', ['a.*', 'a.>'], 'a.*'],
    ['a.b', ['*.b', 'a.*'], '*.b'],
    ['a.*', ['a.b', '>'], '>'],
    ['b', ['a,b', 'c'], 'a,b'],
    ['a.b.c', ['a.*', 'a.b'], undefined],
  ])('chooses for %s among %j, in any order', (name, names, winner) => {
    expect(mapOf(names).choose(queue(name))).toBe(winner);
    expect(mapOf(names.toReversed()).choose(queue(name))).toBe(winner);
  });

  it('keeps temporary queues apart from queues', () => {
    expect(mapOf(['>']).choose({ kind: 'temp-queue', name: 'ID:a:1' })).toBeUndefined();
  });

  it('tells the entries that overlap a wildcard from those that contain it', () => {
    const map = mapOf(['>', 'a.>', 'a.*', 'a.b', 'c']);
    expect(map.matching(queue('a.>'))).toEqual(['>', 'a.>', 'a.*', 'a.b']);
    expect(map.matching(queue('a.>'), false)).toEqual(['>', 'a.>', 'a.*']);
    expect(map.containing(queue('a.>'))).toEqual(['>', 'a.>']);
  });
});
