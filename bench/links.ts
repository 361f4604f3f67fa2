// How long the index of the code takes, and how long it blocks the editor.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { buildSync } from 'esbuild';
import type * as Client from '../src/project/links/client.ts';
import { cliPath } from '../test/support/broker.ts';
import { format, median, millisecondsOf, printTable } from './measure.ts';

// Node cannot run src/ as it is, because it has syntax that is more than types.
const outfile = path.join(import.meta.dirname, 'target/links.cjs');
buildSync({
  entryPoints: [path.join(import.meta.dirname, '../src/project/links/client.ts')],
  outfile,
  bundle: true,
  platform: 'node',
});
const { LinksClient } = createRequire(import.meta.url)(outfile) as typeof Client;

const FILES = 5000;
const MODULES = 20;
const ROUNDS = 5;

/** About 4 KB of code that has nothing to do with JMS. */
const methods = (write: (index: number) => string): string =>
  Array.from({ length: 14 }, (_, index) => write(index)).join('');
const JAVA = methods(
  (index) => `
  /** Adds up the lines that are not cancelled. */
  public long total${index}(List<Line> lines, Map<String, Long> prices) {
    long sum = 0;
    for (Line line : lines) if (!line.isCancelled()) sum += prices.getOrDefault(line.sku(), 0L) * line.count();
    return sum;
  }
`,
);
const KOTLIN = methods(
  (index) => `
  /** Adds up the lines that are not cancelled. */
  fun total${index}(lines: List<Line>, prices: Map<String, Long>): Long {
    val open = lines.filter { !it.isCancelled }
    log.debug("Adding up \${open.size} lines")
    return open.sumOf { line -> prices.getOrDefault(line.sku, 0L) * line.count }
  }
`,
);

/** One file in ten is Kotlin. One that uses JMS has a listener, and a method that sends to the name that it is passed. */
function sourceOf(index: number, usesJms: boolean): [string, string] {
  const folder = `app${index % MODULES}/src/main/java/shop`;
  const name = `Service${index}`;
  const listener = `@JmsListener(destination = Names.PREFIX + "${index}")`;
  if (index % 10 === 9) {
    const jms = `${listener} fun on(text: String) = send(out, text)\n fun send(to: String, text: String) = jms.convertAndSend(to, text)`;
    const head = `class ${name}(val jms: JmsTemplate, @Value("\\\${out}") val out: String) {\n${jms}`;
    return [`${folder}/${name}.kt`, `package shop\n${usesJms ? head : `class ${name} {`}${KOTLIN}}`];
  }
  const jms = `JmsTemplate jms; @Value("\${out}") String out;
    ${listener} void on(String text) { send(out, text); }
    void send(String to, String text) { jms.convertAndSend(to, text); }`;
  return [`${folder}/${name}.java`, `package shop;\nclass ${name} {\n${usesJms ? jms : ''}${JAVA}}`];
}

const namesWith = (prefix: string): string =>
  `package shop; class Names { static final String PREFIX = "${prefix}."; }`;
const NAMES = 'app0/src/main/java/shop/Names.java';
const SETTINGS = 'app0/src/main/resources/application.properties';

async function measure(withJms: number): Promise<string[]> {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  const write = (file: string, text: string): void => {
    mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    writeFileSync(path.join(folder, file), text);
  };
  for (let index = 0; index < FILES; index++) write(...sourceOf(index, index < withJms));
  for (let index = 0; index < MODULES; index++) {
    write(NAMES.replace('app0', `app${index}`), namesWith('in'));
    write(SETTINGS.replace('app0', `app${index}`), 'out=out');
  }
  const [file, text] = sourceOf(0, true);
  const rounds: number[][] = [];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      const delay = monitorEventLoopDelay({ resolution: 1 });
      delay.enable();
      const start = performance.now();
      const links = new LinksClient(cliPath, folder, () => {});
      try {
        await links.ready;
        const indexing = performance.now() - start;
        const resolved = links.places().filter(({ destination }) => destination !== null).length;
        if (resolved !== 2 * withJms) throw new Error(`${resolved} places were resolved, not ${2 * withJms}.`);
        const edits = [
          await millisecondsOf(() => links.setText(file, `\n${text}`)),
          await millisecondsOf(() => links.setText(NAMES, namesWith('edited'))),
          await millisecondsOf(() => links.setText(SETTINGS, 'out=edited')),
        ];
        rounds.push([indexing, delay.max / 1e6, ...edits]);
      } finally {
        delay.disable();
        links.dispose();
      }
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return [format(withJms), ...rounds[0]!.map((_, column) => format(median(rounds.map((round) => round[column]!))))];
}

export async function measureLinks(): Promise<void> {
  console.log(`${format(FILES)} source files; medians of ${ROUNDS} rounds, in ms\n`);
  const rows = [await measure(250), await measure(1000), await measure(FILES)];
  printTable([
    ['Files that use JMS', 'Indexing', 'Longest block', 'Edit of a listener', 'Of a constant', 'Of a setting'],
    ...rows,
  ]);
}
