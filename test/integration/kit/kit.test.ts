import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readJson, root } from '../../../scripts/root';
import { jdkTool } from '../../support/java';
import { installedKit } from '../../support/kit';
import { runKitExample } from '../../support/kit-example';
import { Program } from '../../support/program';

const timeout = 600_000;

test('the example and the tests in java/ pass with Spring Boot 4 and no Node.js', { timeout }, async () => {
  const { exitCode, output, passed } = await runKitExample('jakarta');
  expect(exitCode, output).toBe(0);
  expect(passed).toEqual({
    OrderTest: 4,
    SpringTest: 8,
    LeftoversTest: 3,
    PlainTest: 9,
    ClassesTest: 5,
    ProcessTest: 1,
  });
});

test('the kit works with Spring Boot 2.7, javax.jms and JUnit 5.8', { timeout }, async () => {
  const { exitCode, output, passed } = await runKitExample('javax', ['-Dtest=OrderTest,SpringTest*,LeftoversTest']);
  expect(exitCode, output).toBe(0);
  expect(passed).toEqual({ OrderTest: 4, SpringTest: 8, LeftoversTest: 3 });
});

test('the kit adds nothing but its own packages to a class path', { timeout }, async () => {
  const { version } = readJson<{ version: string }>(path.join(root, 'package.json'));
  const artifact = path.join(
    await installedKit(),
    'jms-workbench/jms-workbench-junit',
    version,
    `jms-workbench-junit-${version}`,
  );
  const entries = await new Program('jar', jdkTool('jar'), ['--list', '--file', `${artifact}.jar`]).finish();
  expect(new Set(entries.map((entry) => entry.split('/')[0]))).toEqual(new Set(['META-INF', 'jmsworkbench']));

  const dependencies = readFileSync(`${artifact}.pom`, 'utf8').split('<dependency>').slice(1);
  const passedOn = dependencies.filter((xml) => !xml.includes('<scope>provided</scope>'));
  expect(passedOn.map((xml) => /<artifactId>(.*?)</.exec(xml)![1])).toEqual(['jms-workbench-runtime']);
});

test("the example's tests pass on Spring Boot's starter for Artemis", async () => {
  const { exitCode, output, passed } = await runKitExample('artemis', ['-Dtest=OrderTest']);
  expect(exitCode, output).toBe(0);
  expect(passed.OrderTest).toBeGreaterThan(1);
}, 300_000);
