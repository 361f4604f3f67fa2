import { writeFileSync } from 'node:fs';
import Mocha from 'mocha';

/** Runs inside the extension host. `load` evaluates the test files, which are part of the same bundle. */
export async function runSuite(load: () => void, { grep, resultFile }: { grep?: string; resultFile: string }) {
  const mocha = new Mocha({ ui: 'bdd', color: false, timeout: 30_000, slow: 1000, forbidOnly: !!process.env.CI });
  if (grep) mocha.grep(new RegExp(grep));
  mocha.suite.emit('pre-require', globalThis, 'suite', mocha);
  load();
  const stats = await new Promise((resolve) => {
    const runner = mocha.run(() => resolve(runner.stats));
  });
  writeFileSync(resultFile, JSON.stringify(stats));
}
