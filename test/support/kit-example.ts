import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { filesBelow } from '../../scripts/kit/jars.ts';
import { root } from './cache.ts';
import { installedKit } from './kit.ts';
import { QUICK_START, startMaven } from './maven.ts';

export type JmsApi = 'jakarta' | 'javax' | 'artemis';

/** What turns the example into a Spring Boot 2.7 project. */
const TO_JAVAX = {
  '<version>4.2.0</version>': '<version>2.7.18</version>',
  'jakarta.jms': 'javax.jms',
  'boot.activemq.autoconfigure': 'boot.autoconfigure.jms.activemq',
};

/** What puts the example on Artemis's client, for which the broker does the redelivering. */
const TO_ARTEMIS = {
  'spring-boot-starter-activemq': 'spring-boot-starter-artemis',
  'ActiveMQ.DLQ': 'DLQ',
};
const PLAIN_APPLICATION =
  'package shop; @org.springframework.boot.autoconfigure.SpringBootApplication public class ShopApplication {}';

export interface ExampleRun {
  exitCode: number | null;
  output: string;
  /** How many tests passed, by the simple name of their outermost class. */
  passed: Record<string, number>;
}

/** Runs `mvn test` on a copy of examples/testing, with the kit's own tests added and no Node.js on the PATH. */
export async function runKitExample(api: JmsApi, args: string[] = []): Promise<ExampleRun> {
  const repository = await installedKit();
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-kit-'));
  try {
    const project = path.join(folder, 'project');
    for (const name of ['pom.xml', 'src'])
      cpSync(path.join(root, 'examples/testing', name), path.join(project, name), { recursive: true });
    if (api === 'artemis')
      writeFileSync(path.join(project, 'src/main/java/shop/ShopApplication.java'), PLAIN_APPLICATION);
    else
      cpSync(path.join(root, 'test/integration/kit/java'), path.join(project, 'src/test/java/kit'), {
        recursive: true,
      });
    if (api !== 'jakarta') rewrite(project, api === 'javax' ? TO_JAVAX : TO_ARTEMIS);

    const env = { PATH: pathWithoutNode(path.join(folder, 'bin')), XDG_CACHE_HOME: path.join(folder, 'cache') };
    const flags = [`-Dmaven.repo.local=${repository}`, `-DargLine=${QUICK_START.join(' ')}`];
    const maven = startMaven(project, [...flags, ...args, 'test'], env);
    return { exitCode: await maven.exited, output: maven.output, passed: passedTests(project) };
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

function rewrite(project: string, replacements: Record<string, string>): void {
  for (const file of filesBelow(project).map((file) => path.join(project, file))) {
    const text = Object.entries(replacements).reduce(
      (text, [from, to]) => text.replaceAll(from, to),
      readFileSync(file, 'utf8'),
    );
    writeFileSync(file, text);
  }
}

/** Node.js may share a folder with Maven, so links in `bin` stand in for the other programs of such a folder. */
function pathWithoutNode(bin: string): string {
  const folders = [...new Set(process.env.PATH!.split(path.delimiter))];
  const hasNode = (folder: string): boolean => ['node', 'node.exe'].some((name) => existsSync(path.join(folder, name)));
  return folders
    .map((folder, index) => {
      if (!hasNode(folder)) return folder;
      const links = path.join(bin, `${index}`);
      mkdirSync(links, { recursive: true });
      const others =
        process.platform === 'win32' ? [] : readdirSync(folder).filter((name) => !/^node(js)?$/.test(name));
      for (const name of others) symlinkSync(path.resolve(folder, name), path.join(links, name));
      return links;
    })
    .join(path.delimiter);
}

function passedTests(project: string): Record<string, number> {
  const reports = path.join(project, 'target/surefire-reports');
  const passed: Record<string, number> = {};
  for (const file of existsSync(reports) ? readdirSync(reports).filter((file) => file.endsWith('.xml')) : []) {
    const cases = readFileSync(path.join(reports, file), 'utf8').split('<testcase ').slice(1);
    const testClass = /^TEST-\w+\.(\w+)/.exec(file)![1]!;
    passed[testClass] =
      (passed[testClass] ?? 0) + cases.filter((xml) => !/<(failure|error|skipped)\b/.test(xml)).length;
  }
  return passed;
}
