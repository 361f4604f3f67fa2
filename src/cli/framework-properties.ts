import type { BrokerIdentity, BrokerOptions } from '../broker/control/protocol';

/** The properties that point Spring Boot's ActiveMQ and Artemis starters, and Quarkus's Artemis extension, at a broker. */
export function frameworkProperties(identity: BrokerIdentity, options: BrokerOptions): Record<string, string> {
  const { openWireUrl: url, login } = identity;
  // A login that the user did not give is that of our own tools. An application then keeps the one it is set up with.
  const isUsers = login !== undefined && login.password === options.login?.password;
  return {
    JMS_URL: url,
    'spring.activemq.broker-url': url,
    'spring.artemis.mode': 'native',
    'spring.artemis.broker-url': url,
    'quarkus.artemis.url': url,
    ...(isUsers && {
      'spring.activemq.user': login.userName,
      'spring.activemq.password': login.password,
      'spring.artemis.user': login.userName,
      'spring.artemis.password': login.password,
      'quarkus.artemis.username': login.userName,
      'quarkus.artemis.password': login.password,
    }),
  };
}

/** Properties as environment variables. Spring Boot reads a dash as nothing or as an underscore, so both are set. */
export function asVariables(properties: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(properties).flatMap(([name, value]) =>
      ['', '_'].map((dash) => [name.replaceAll('.', '_').replaceAll('-', dash).toUpperCase(), value]),
    ),
  );
}
