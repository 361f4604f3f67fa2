import { resolve } from 'node:path';
import { readActiveMq } from './activemq';
import type { PolicySettings } from './classic-policies';
import type { Configuration } from './configuration';
import { ConfigFiles } from './files';
import { ConfigError, type ConfigReport, formatPosition, subjectOf } from './report';

/** A configuration file, and the values for its placeholders. */
export interface ConfigSource {
  file: string;
  defines: Record<string, string>;
  /** The process's own unless given. */
  environment?: Record<string, string | undefined>;
}

/** Throws a ConfigError if the file is broken or has something that refuses the start. */
export function readConfiguration(source: ConfigSource, settings: PolicySettings = {}): Configuration {
  const configuration = read(source, settings, new ConfigFiles(source.file));
  const [first, ...others] = configuration.report.entries.filter(({ verdict }) => verdict === 'refused');
  if (!first) return configuration;
  const more = others.map((entry) => `\n${formatPosition(entry)}: ${subjectOf(entry)}: ${entry.reason}`);
  throw new ConfigError(first, `${subjectOf(first)}: ${first.reason}${more.join('')}`);
}

/** What a start with this file would apply, and what not. A broken file gives a report with an error. */
export function reportOn(source: ConfigSource): ConfigReport {
  const files = new ConfigFiles(source.file);
  try {
    return read(source, {}, files).report;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const { position, reason: cause } = error;
    return { file: resolve(source.file), files: [...files.paths], entries: [], error: { ...position, cause } };
  }
}

function read(
  { file: given, defines, environment = process.env }: ConfigSource,
  settings: PolicySettings,
  files: ConfigFiles,
): Configuration & { report: ConfigReport } {
  const file = resolve(given);
  const { root, configuration } = readActiveMq({ file, defines, environment }, files, settings);
  const paths = [...files.paths];
  const entries = root
    .report()
    .sort((a, b) => paths.indexOf(a.file) - paths.indexOf(b.file) || a.line - b.line || a.column - b.column);
  return { ...configuration, report: { file, files: paths, entries } };
}
