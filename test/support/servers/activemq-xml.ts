import type { Certificates } from './certificates.ts';

export function broker(parts: { connectors: string[]; elements: string[]; scheduler?: boolean }): string {
  const connectors = parts.connectors.map(
    (uri, index) => `<transportConnector name="connector${index}" uri="${uri.replaceAll('&', '&amp;')}"/>`,
  );
  return `<beans xmlns="http://www.springframework.org/schema/beans" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd
      http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <bean class="org.springframework.context.support.PropertySourcesPlaceholderConfigurer"/>
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="localhost" dataDirectory="\${activemq.data}"
      schedulerSupport="${parts.scheduler ?? false}">
    <managementContext><managementContext createConnector="false"/></managementContext>
    <persistenceAdapter><kahaDB directory="\${activemq.data}/kahadb"/></persistenceAdapter>
    ${parts.elements.join('\n')}
    <transportConnectors>${connectors.join('\n')}</transportConnectors>
  </broker>
</beans>`;
}

/** The distribution's one policy. Queues under "capped." get an entry too, which ends a browse at 400 messages. */
export const stockPolicy = `<destinationPolicy><policyMap><policyEntries>
  <policyEntry topic=">">
    <pendingMessageLimitStrategy><constantPendingMessageLimitStrategy limit="1000"/></pendingMessageLimitStrategy>
  </policyEntry>
  <policyEntry queue="capped.>"/>
</policyEntries></policyMap></destinationPolicy>`;

export const plugins = (...elements: string[]) => `<plugins>${elements.join('\n')}</plugins>`;

export const statistics = '<statisticsBrokerPlugin/>';

export const logins = {
  /** May do anything. */
  admin: { user: 'admin', password: 'admin-secret' },
  /** May use destinations under "public." and temporary ones. Sees no other advisories, and no statistics. */
  restricted: { user: 'restricted', password: 'restricted-secret' },
};

const rights = (groups: string) => `read="${groups}" write="${groups}" admin="${groups}"`;

export const security = `<simpleAuthenticationPlugin><users>
  ${Object.values(logins)
    .map(({ user, password }) => `<authenticationUser username="${user}" password="${password}" groups="${user}"/>`)
    .join('\n')}
</users></simpleAuthenticationPlugin>
<authorizationPlugin><map><authorizationMap><authorizationEntries>
  <authorizationEntry queue=">" ${rights('admin')}/>
  <authorizationEntry topic=">" ${rights('admin')}/>
  <authorizationEntry queue="public.>" ${rights('restricted')}/>
  <authorizationEntry topic="public.>" ${rights('restricted')}/>
  <authorizationEntry topic="ActiveMQ.Advisory.>" write="restricted" admin="restricted"/>
  <authorizationEntry topic="ActiveMQ.Advisory.TempQueue" read="restricted"/>
  <authorizationEntry topic="ActiveMQ.Advisory.TempTopic" read="restricted"/>
</authorizationEntries></authorizationMap></map></authorizationPlugin>`;

export function sslContext({ server, trust, password }: Certificates): string {
  return `<sslContext><sslContext keyStore="${server.jks}" keyStorePassword="${password}"
    trustStore="${trust.jks}" trustStorePassword="${password}"/></sslContext>`;
}

/** Requests need an Origin header. Since 6.2.6 the distribution allows reading and browsing, but no change. */
export function jolokiaPolicy({ allowChanges }: { allowChanges: boolean }): string {
  return `<restrict>
  <http><method>post</method></http>
  <cors><strict-checking/></cors>
  <commands>${['read', 'list', 'version', 'search'].map((name) => `<command>${name}</command>`).join('')}</commands>
  <allow><mbean>
    <name>org.apache.activemq:*</name>
    ${allowChanges ? '<attribute>*</attribute><operation>*</operation>' : '<operation>browse*</operation>'}
  </mbean></allow>
</restrict>`;
}

export interface FileParts {
  /** Attributes of `<broker>`. */
  attributes?: string;
  /** Children of `<broker>`. */
  elements?: string;
  /** Further `<transportConnector>` elements, beside those for OpenWire and STOMP. */
  connectors?: string;
  /** Beans before `<broker>`. They replace the default, a placeholder configurer without files. */
  beans?: string;
}

/** A file whose ports are the placeholders `openwire.port` and `stomp.port`. */
export function activeMqXml({ attributes = '', elements = '', connectors = '', beans }: FileParts): string {
  return `<beans xmlns="http://www.springframework.org/schema/beans" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd
      http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  ${beans ?? '<bean class="org.springframework.context.support.PropertySourcesPlaceholderConfigurer"/>'}
  <broker xmlns="http://activemq.apache.org/schema/core" useJmx="false" dataDirectory="\${activemq.data}" ${attributes}>
    ${elements}
    <transportConnectors>
      <transportConnector name="openwire" uri="tcp://127.0.0.1:\${openwire.port}"/>
      <transportConnector name="stomp" uri="stomp://127.0.0.1:\${stomp.port}"/>
      ${connectors}
    </transportConnectors>
  </broker>
</beans>`;
}
