// Fetches and compiles what the Java, STOMP and external-broker tests need. Each step says what it installs,
// and does nothing the second time.
import { classPathOf } from '../../test/support/java.ts';
import { stompPyFolder } from '../../test/support/python.ts';
import { artemisHome, certificates } from '../../test/support/servers.ts';

export async function setUpJava() {
  await classPathOf('servers', 'server');
  await Promise.all([certificates(), classPathOf('programs'), artemisHome(), stompPyFolder()]);
}

if (import.meta.main) await setUpJava();
