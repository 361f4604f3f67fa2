import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { locator } from '../../../src/broker/config/resources.ts';
import type { ConfigFiles } from '../../../src/broker/config/config-files.ts';
import { readConfiguration, reportOn } from '../../../src/broker/config/read.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { readBroker, saveConfig, subjects } from '../../support/servers/read-config.ts';

const nameIn = (xml: string | Uint8Array, files = {}, defines = {}, environment = {}) =>
  readConfiguration({ ...saveConfig(xml, files, defines), environment }).brokerName;

function errorOf(xml: string | Uint8Array, files = {}) {
  const { error } = reportOn(saveConfig(xml, files));
  return error && `${path.basename(error.file)}:${error.line}:${error.column}: ${error.cause}`;
}

describe('the report', () => {
  it('gives each element and attribute a verdict, at its position', () => {
    const { entries } = reportOn(
      saveConfig(`<b:beans xmlns:b="b" xmlns:amq="a">
  <amq:broker useJmx="false"
      schedulerSupport="yes" colour="red">
    <amq:persistenceAdapter><amq:kahaDB directory="\${unset}"/></amq:persistenceAdapter>
    <amq:networkConnectors><amq:networkConnector/></amq:networkConnectors>
    <amq:plugins><b:bean class="com.shop.Stamp"/></amq:plugins>
  </amq:broker>
  <b:import resource="jetty.xml"/>
</b:beans>`),
    );
    expect(entries.map((it) => `${it.line}:${it.column} ${it.attribute ?? it.element} ${it.verdict}`)).toEqual([
      '1:2 beans applied',
      '2:4 broker applied',
      '2:15 useJmx no-effect',
      '3:7 schedulerSupport applied',
      '3:30 colour missing',
      '4:6 persistenceAdapter no-effect',
      '5:6 networkConnectors missing',
      '6:6 plugins applied',
      '6:19 bean missing',
      '8:4 import no-effect',
    ]);
  });

  it('reads what an editor has not saved yet', () => {
    const source = saveConfig('<broker/>');
    const unsaved = new Map([[source.file, '<?xml version="1.0" encoding="ISO-8859-1"?><broker><größe/></broker>']]);
    expect(subjects(reportOn({ ...source, unsaved }), 'missing')).toEqual(['<größe>']);
  });

  it('judges a switch by its value', () => {
    const { report } = readBroker(
      '<networkConnectors/>',
      'deleteAllMessagesOnStartup="true" useMirroredQueues="false"',
    );
    expect(subjects(report, 'missing')).toEqual(['<broker deleteAllMessagesOnStartup>']);
  });

  it('has the scheduler and statistics off unless the file asks', () => {
    expect(readBroker('').support).toEqual({ scheduler: false, advisories: true, statistics: false, persistent: true });
    const attributes = 'schedulerSupport=" ON " advisorySupport="0" persistent="False"';
    const { support } = readBroker('<plugins><statisticsBrokerPlugin/></plugins>', attributes);
    expect(support).toEqual({ scheduler: true, advisories: false, statistics: true, persistent: false });
  });

  it('declares single destinations only', () => {
    const { destinations, report } = readBroker(`<destinations>
      <queue name="bean" physicalName="a?consumer.exclusive=true"/><topic name="b"/>
      <queue physicalName="c,d"/><queue physicalName="e.>"/>
    </destinations>`);
    expect(destinations).toEqual([queue('a'), topic('b')]);
    expect(subjects(report, 'no-effect')).toEqual(['<queue>', '<queue>']);
  });
});

describe('beans', () => {
  it('follows references, plain beans and imports, also in a circle', () => {
    const source = saveConfig(
      `<beans><import resource="classpath:more.xml"/><import resource="camel.xml"/>
        <bean id="pool" class="com.shop.Pool"/><bean class="com.shop.Job"/>
        <broker destinations="#declared" persistenceAdapter="#pool"><plugins><ref bean="statistics"/></plugins></broker>
      </beans>`,
      {
        'more.xml': `<beans><import resource="activemq.xml"/>
          <bean id="statistics" class="org.apache.activemq.plugin.StatisticsBrokerPlugin"/>
          <util:list id="declared" xmlns:util="u">
            <bean class="org.apache.activemq.command.ActiveMQQueue"><constructor-arg value="a"/></bean>
            <bean class="org.apache.activemq.command.ActiveMQTopic"><property name="physicalName"><value>b</value></property></bean>
          </util:list>
        </beans>`,
      },
    );
    const { support, destinations, report } = readConfiguration(source);
    expect(support.statistics).toBe(true);
    expect(destinations).toEqual([queue('a'), topic('b')]);
    expect(subjects(report, 'missing')).toEqual(['<import>', '<bean>']);
    expect(report!.files).toContain(path.join(path.dirname(source.file), 'more.xml'));
  });

  it.each([
    'http://host.invalid/a.xml',
    'file://host.invalid/a.xml',
    '//host.invalid/a/b.xml',
    '\\\\host.invalid\\a\\b.xml',
  ])('does not even look for %s', (resource) => {
    const exists = vi.fn(() => true);
    const locate = locator({ folder: path.resolve('conf'), exists } as unknown as ConfigFiles);
    expect(locate(resource)).toBeUndefined();
    expect(exists).not.toHaveBeenCalled();
  });
});

describe('placeholders', () => {
  const files = { 'a.properties': 'x=file\nnested=${x}-${y:z}' };
  const withConfigurer = (configurer: string, name = '${x}') =>
    `<beans>${configurer}<broker brokerName="${name}"/></beans>`;
  const classic = (more = '', location = 'file:${activemq.conf}/a.properties') =>
    `<bean class="org.springframework.beans.factory.config.PropertyPlaceholderConfigurer">
      <property name="locations"><list><value>${location}</value></list></property>${more}</bean>`;
  const modern = '<c:property-placeholder xmlns:c="c" location="classpath:a.properties"/>';
  const override = classic('<property name="systemPropertiesModeName" value="SYSTEM_PROPERTIES_MODE_OVERRIDE"/>');

  it.each([
    ['file', classic(), { x: 'define' }, { x: 'variable' }],
    ['define', override, { x: 'define' }, { x: 'variable' }],
    ['variable', override, {}, { x: 'variable' }],
    ['define', modern, { x: 'define' }, { X: 'variable' }],
    ['variable', modern, {}, { X: 'variable' }],
    ['file', modern, {}, {}],
    ['file', classic('', 'file:/opt/activemq/conf/a.properties'), {}, {}],
    ['variable', classic('', 'file:${UNSET}'), {}, { x: 'variable' }],
    ['define', '', { x: 'define' }, { x: 'variable' }],
  ])('takes the %s in case %#', (expected, configurer, defines, environment) => {
    expect(nameIn(withConfigurer(configurer), files, defines, environment)).toBe(expected);
  });

  it('replaces placeholders in values, names and defaults', () => {
    expect(
      nameIn(withConfigurer(classic(), '${nested}.${no:${x}}.${${key}}.${no:a:b}${no:}'), files, { key: 'x' }),
    ).toBe('file-z.file.file.a:b');
  });

  it('says that an absent property file is missing only if a default took effect', () => {
    const missing = (name: string) => subjects(reportOn(saveConfig(withConfigurer(classic(), name))), 'missing');
    expect(missing('plain')).toEqual([]);
    expect(missing('${x:default}')).toEqual(['<bean>']);
    expect(missing('broker-${HOSTNAME}')).toContain('<broker brokerName>');
  });

  it.each([
    ['x=${x}', '${x} refers to itself.'],
    ['x=pass${word}', 'The value of ${x} has a placeholder that has no value.'],
    ['x=secret', 'persistent must be true or false.'],
    [
      [...'xabcdefghij'].map((name, i) => `${name}=${`\${${'abcdefghijk'[i]}}`.repeat(9)}`).join('\n') + '\nk=',
      'Its placeholders expand too far.',
    ],
  ])('names the cause in case %#', (properties, cause) => {
    const xml = `<beans>${modern}\n<broker persistent="\${x}"/></beans>`;
    expect(errorOf(xml, { 'a.properties': properties })).toBe(`activemq.xml:2:9: ${cause}`);
  });

  it('reports the whole file, and every placeholder without a value that the broker needs', () => {
    const source = saveConfig(`<broker persistent="\${a}" useJmx="\${b}">
      <destinations><queue physicalName="\${c}.\${d}"/></destinations><odd/></broker>`);
    const report = reportOn(source);
    const refused = report.entries.filter(({ verdict }) => verdict === 'refused');
    expect(refused.map(({ line, reason }) => `${line} ${reason!.split('.')[0]}`)).toEqual([
      '1 ${a} has no value',
      '2 ${c} has no value',
      '2 ${d} has no value',
    ]);
    expect(subjects(report, 'missing')).toEqual(['<odd>']);
    expect(() => readConfiguration(source)).toThrow(/:1:9: .*\$\{a\}[^]*\$\{d\}/);
  });

  it('wants the plain form of an encrypted value', () => {
    const xml = `<beans><bean class="org.jasypt.spring4.properties.EncryptablePropertyPlaceholderConfigurer">
      <constructor-arg ref="encryptor"/><property name="location" value="a.properties"/></bean>
      <broker persistent="\${x}"/></beans>`;
    const encrypted = { 'a.properties': 'x=ENC(abc)' };
    expect(errorOf(xml, encrypted)).toContain('${x} is encrypted');
    expect(readConfiguration(saveConfig(xml, encrypted, { x: 'false' })).support.persistent).toBe(false);
  });
});

describe('files as they are saved', () => {
  const xml = '<broker>\n<destinations><queue physicalName="größe"/></destinations>\n<odd/></broker>';
  const declared = (encoding: string) => `<?xml version="1.0" encoding="${encoding}"?>${xml}`;

  it.each([
    ['a BOM', Buffer.from(`\ufeff${xml}`)],
    ['CRLF', Buffer.from(xml.replaceAll('\n', '\r\n'))],
    ['UTF-16LE that declares UTF-8', Buffer.from(`\ufeff${declared('UTF-8')}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${declared('UTF-16')}`, 'utf16le').swap16()],
    ['ISO 8859-1', Buffer.from(declared('ISO-8859-1'), 'latin1')],
    ['a space before the declaration', Buffer.from(` ${declared('UTF-8')}`)],
    ['an old DOCTYPE', Buffer.from(`<!DOCTYPE beans PUBLIC "-//SPRING//DTD BEAN//EN" "beans.dtd">${xml}`)],
  ])('reads %s', (_, bytes) => {
    const { destinations, report } = readConfiguration(saveConfig(bytes));
    expect(destinations).toEqual([queue('größe')]);
    expect(report!.entries.at(-1)).toMatchObject({ element: 'odd', line: 3, column: 2 });
  });

  it.each([
    [
      '<broker>\n  <!-- 😀 --><a></broker>',
      /^activemq.xml:2:17: The XML is not well-formed: missing end tag for element a/,
    ],
    [Buffer.from(xml, 'latin1'), /cannot be read as utf-8/],
    ['', /root element is missing/],
    ['<!DOCTYPE b [<!ENTITY e SYSTEM "other.txt">]><broker brokerName="&e;"/>', /^activemq.xml:1:\d+: .*entit/],
    ['<broker persistent="#{flag}"/>', /Spring expression/],
    ['<a>'.repeat(65) + '</a>'.repeat(65), /nested more than 64 deep/],
    [`<broker>${'<a/>'.repeat(20_000)}</broker>`, /at most 20000 elements/],
    [`<broker persistent="${'${'.repeat(200_000)}${'}'.repeat(200_000)}"/>`, /expand too far/],
    [
      `<beans>${[...Array(30).keys()].map((n) => `<list id="l${n + 1}">${`<ref bean="l${n}"/>`.repeat(9)}</list>`).join('')}</beans>`,
      /References bring in/,
    ],
    ['<a>'.repeat(200_000), /nested more than 64 deep/],
    [`<broker>${' '.repeat(3_000_000)}</broker>`, /larger than 2 MiB/],
  ])('refuses case %#', (text, error) => {
    expect(errorOf(text)).toMatch(error);
  });

  it.each(['a&hunter2;b', 'a&hunter2', 'hunter2<', 'a" hunter2="1" hunter2="2', 'a"hunter2'])(
    'quotes no part of the password %s in an error',
    (password) => {
      const error = errorOf(`<broker><authenticationUser password="${password}"/></broker>`);
      expect(error).toContain('not well-formed');
      expect(error).not.toContain('hunter2');
    },
  );

  it.each(['a<hunter2>b', 'a<hunter2'])('quotes no part of the text %s in an error', (password) => {
    expect(errorOf(`<broker><value>${password}</value></broker>`)).toMatch(/not well-formed: (?!.*hunter2)/);
  });
});
