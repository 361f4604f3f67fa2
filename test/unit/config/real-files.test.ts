// Files as teams keep them: Amazon MQ's, partial copies of a conf folder, and old copies of the stock file.
import { describe, expect, it } from 'vitest';
import { readConfiguration, reportOn } from '../../../src/broker/config/read.ts';
import { queue } from '../../../src/jms/destination.ts';
import { readBroker, saveConfig, subjects } from '../../support/servers/read-config.ts';

const rights = `<authorizationPlugin><map><authorizationMap><authorizationEntries>
  <authorizationEntry queue="orders" read="staff"/>
</authorizationEntries></authorizationMap></map></authorizationPlugin>`;
const jaas = (domain: string) => `<jaasAuthenticationPlugin configuration="${domain}"/>`;
const inBeans = (plugins: string) => `<beans><broker><plugins>${plugins}</plugins></broker></beans>`;
const amazon = `<broker><plugins>${rights}</plugins></broker>`;
const userFiles = { 'users.properties': 'ann=secret\nbob=other', 'groups.properties': 'staff=ann' };

describe('users.properties and groups.properties without a login.config', () => {
  it.for([
    ["Amazon MQ's file", amazon],
    ["the domain of ActiveMQ's own login.config", inBeans(jaas('activemq') + rights)],
  ])('give the users for %s', ([, xml]) => {
    const { access } = readConfiguration(saveConfig(xml, userFiles));
    const mayRead = (userName: string | null, password: string | null) =>
      access!.authenticate({ userName, password }, true)!.allows('read', queue('orders'));
    expect([mayRead('ann', 'secret'), mayRead('bob', 'other')]).toEqual([true, false]);
    expect(() => mayRead('ann', 'other')).toThrow('or password is invalid');
    expect(() => mayRead(null, null)).toThrow('or password is invalid');
  });

  it.for([
    ['one of them is absent', amazon, { 'users.properties': 'ann=secret' }, {}, /Put users.properties/],
    ['ActiveMQ would admit nobody', inBeans(rights), userFiles, {}, /Add a <simpleAuthenticationPlugin>/],
    ['the domain is another', inBeans(jaas('ldap')), userFiles, {}, /login.config, which is not there/],
    [
      'a login.config is named',
      inBeans(jaas('activemq')),
      userFiles,
      { 'java.security.auth.login.config': 'ours.config' },
      /ours.config, which is not there/,
    ],
    [
      'there is a login.config',
      inBeans(jaas('activemq')),
      { ...userFiles, 'login.config': 'activemq { org.apache.activemq.jaas.LDAPLoginModule required; };' },
      {},
      /LDAPLoginModule/,
    ],
  ] as const)('are not used if %s', ([, xml, files, defines, cause]) => {
    expect(() => readConfiguration(saveConfig(xml, files, defines))).toThrow(cause);
  });

  it('do not close a broker whose file has no rule about access', () => {
    expect(readBroker('', '', userFiles).access).toBeUndefined();
  });
});

it('reports the whole file beside redelivery delays that ActiveMQ refuses', () => {
  const report = reportOn(
    saveConfig(`<broker schedulerSupport="true" useJmx="true"><plugins><redeliveryPlugin>
      <redeliveryPolicyMap><redeliveryPolicyMap><defaultEntry>
        <redeliveryPolicy initialRedeliveryDelay="500" redeliveryDelay="\${delay}"/>
      </defaultEntry></redeliveryPolicyMap></redeliveryPolicyMap>
    </redeliveryPlugin></plugins></broker>`),
  );
  expect(subjects(report, 'refused')).toEqual([
    '<redeliveryPolicy initialRedeliveryDelay>',
    '<redeliveryPolicy redeliveryDelay>',
  ]);
  expect(subjects(report, 'no-effect')).toEqual(['<broker useJmx>']);
});

it.for([
  ['sendFailIfNoSpace="true"', 'limit="1 mb"', 'missing'],
  ['sendFailIfNoSpaceAfterTimeout="3000"', 'limit="1 mb"', 'missing'],
  ['sendFailIfNoSpace="false"', 'limit="1 mb"', 'no-effect'],
  ['sendFailIfNoSpace="true"', 'percentOfJvmHeap="70"', 'no-effect'],
] as const)('judges <systemUsage %s> with %s to be %s', ([fails, limit, verdict]) => {
  const usage = `<systemUsage ${fails}><memoryUsage><memoryUsage ${limit}/></memoryUsage></systemUsage>`;
  expect(subjects(readBroker(`<systemUsage>${usage}</systemUsage>`).report, verdict)).toEqual(['<systemUsage>']);
});

it('knows that ActiveMQ ignores wireformat in lower case', () => {
  const { report, connectors } = readBroker(
    '<transportConnectors><transportConnector uri="tcp://0.0.0.0:0?wireformat.maxFrameSize=10"/></transportConnectors>',
  );
  expect(subjects(report, 'no-effect')).toEqual(['<transportConnector uri?wireformat.maxFrameSize>']);
  expect(connectors![0]!.maxFrameBytes).toBeUndefined();
});

it('says that interceptors without a virtual topic turn off the default one', () => {
  const reason = (content: string) =>
    readBroker(`<destinationInterceptors>${content}</destinationInterceptors>`).report!.entries[1]!.reason;
  expect(reason('')).toContain('VirtualTopic.> is no longer a virtual topic');
  expect(
    reason(
      '<virtualDestinationInterceptor><virtualDestinations><virtualTopic/></virtualDestinations></virtualDestinationInterceptor>',
    ),
  ).toBeUndefined();
});

it('refuses a Java interceptor that seems to decide about access, and runs without any other', () => {
  const interceptor = (name: string) => `<destinationInterceptors><bean class="${name}"/></destinationInterceptors>`;
  expect(() => readBroker(interceptor('com.shop.AuthorizingInterceptor'))).toThrow('seems to decide about access');
  expect(subjects(readBroker(interceptor('com.shop.Stamping')).report, 'missing')).toEqual(['<bean>']);
});
