// Fetches and compiles what the Java, STOMP and external-broker tests need. Each step says what it installs,
// and does nothing the second time.
import { exampleClassPath } from '../../test/support/examples.ts';
import { classPathOf } from '../../test/support/java.ts';
import { oldClients } from '../../test/support/old-clients.ts';
import { stompPyFolder } from '../../test/support/python.ts';
import { artemisHome, certificates } from '../../test/support/servers.ts';

async function setUpJava(): Promise<void> {
  await classPathOf('servers', 'server');
  await Promise.all([
    certificates(),
    artemisHome(),
    stompPyFolder(),
    ...(['jakarta', 'javax'] as const).flatMap((client) => [
      classPathOf('defaults', client),
      classPathOf('scenarios', client),
    ]),
    classPathOf('artemis', 'core-jakarta'),
    classPathOf('artemis', 'core-javax'),
    classPathOf('puppet', 'core-jakarta'),
    classPathOf('idle', 'camel'),
    oldClients(),
    classPathOf('secure'),
    classPathOf('camel', 'camel'),
    classPathOf('corpus', 'camel'),
    classPathOf('joram', 'joram'),
    exampleClassPath('examples'),
    exampleClassPath('examples/spring-boot'),
    exampleClassPath('examples/spring-boot', 'artemis'),
    classPathOf('crash', 'core-jakarta'),
    exampleClassPath('examples/order-flow'),
  ]);
}

if (import.meta.main) await setUpJava();
