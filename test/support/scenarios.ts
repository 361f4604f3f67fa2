import type { Server } from './broker.ts';
import { classPathOf, type JavaOptions, startJvm } from './java.ts';

export interface Outcome {
  passed: string[];
  /** Each reads "name: why (File.java:line)". */
  failed: string[];
}

/** Reads the PASS and FAIL lines that the Java runners print. */
export function outcomeOf(lines: string[]): Outcome {
  const marked = (mark: string) => lines.filter((line) => line.startsWith(mark)).map((line) => line.slice(mark.length));
  return { passed: marked('PASS ').sort(), failed: marked('FAIL ').sort() };
}

/** Runs scenarios of test/java/src/scenarios. A word is a group (`core`), a class (`XaTest`), both (`XaTest:wide`) or a name. */
export async function runScenarios(url: string, words: string[], options: JavaOptions = {}): Promise<Outcome> {
  const isCore = options.profile?.startsWith('core-');
  const properties = { ...options.properties, 'broker.url': url, client: isCore ? 'core' : 'classic' };
  const classPath = await classPathOf(isCore ? 'artemis' : 'scenarios', options.profile);
  return outcomeOf(await startJvm(classPath, 'scenarios.support.Runner', words, { ...options, properties }).finish());
}

/** Runs restart pairs with a SIGKILL between their halves: those named (without `before-` or `after-`), or all. */
export async function runAcrossRestart(server: Server, pairs: string[], options: JavaOptions = {}): Promise<Outcome> {
  const half = (prefix: string) => (pairs.length > 0 ? pairs : ['restart']).map((name) => `${prefix}-${name}`);
  const before = await runScenarios(server.url, half('before'), options);
  await server.restart();
  const after = await runScenarios(server.url, half('after'), options);
  return { passed: [...before.passed, ...after.passed], failed: [...before.failed, ...after.failed] };
}
