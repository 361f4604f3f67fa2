// Reads a configuration in this process, for unit tests.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { type ConfigSource, readConfiguration } from '../../../src/broker/config/read.ts';
import { type ConfigReport, subjectOf, type Verdict } from '../../../src/broker/config/report.ts';
import { parseKeyStore } from '../../../src/wire/key-stores/parse.ts';

type Files = Record<string, string | Uint8Array>;

/** Saves activemq.xml and other files in a folder that lasts as long as the test. */
export function saveConfig(xml: string | Uint8Array, files: Files = {}, defines = {}): ConfigSource {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-config-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries({ 'activemq.xml': xml, ...files })) {
    writeFileSync(path.join(folder, name), content);
  }
  return { file: path.join(folder, 'activemq.xml'), defines, environment: {}, parseKeyStore };
}

/** The configuration of a `<broker>` with these children and attributes. */
export function readBroker(elements: string, attributes = '', files: Files = {}) {
  return readConfiguration(saveConfig(`<broker ${attributes}>${elements}</broker>`, files));
}

/** What has this verdict, as in `<policyEntry maxPageSize>`. */
export function subjects(report: ConfigReport | undefined, verdict: Verdict): string[] {
  return report!.entries.filter((entry) => entry.verdict === verdict).map(subjectOf);
}
