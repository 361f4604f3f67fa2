// Builds the Java artifacts from dist/, and has Maven download what the test kit's example and the Spring add-on's tests need.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fingerprint, madeOnce, root } from '../../test/support/cache.ts';
import { runKitExample } from '../../test/support/kit-example.ts';
import { installedKit } from '../../test/support/kit.ts';
import { shopClassPath } from '../../test/support/spring-add-on.ts';

const repository = await installedKit();
const pom = readFileSync(path.join(root, 'examples/testing/pom.xml'), 'utf8');
for (const api of ['jakarta', 'javax'] as const) {
  await madeOnce(path.join(repository, `fetched-${api}-${fingerprint(pom)}`), async () => {
    console.log(`Fetching the jars of examples/testing (${api}) with Maven into ${repository}`);
    // Maven fetches its JUnit runner only when there is a test to run. This one ends at once.
    const { exitCode, output } = await runKitExample(api, ['-Dtest=Repeat', '-Dtimes=0']);
    if (exitCode !== 0) throw new Error(`Maven failed:\n${output}`);
  });
}
for (const boot of ['boot-2', 'boot-4'] as const) await shopClassPath(boot);
