import { resolve } from 'node:path';
import { readActiveMq } from './activemq';
import { readArtemis } from './artemis';
import type { PolicySettings } from './classic-policies';
import type { Configuration } from './configuration';
import { ConfigFiles, type KeyStoreParser, KeyStoreParserNeeded } from './config-files';
import { UnsetPlaceholder } from './placeholders';
import { ConfigError, type ConfigReport, formatPosition, type ReportEntry, subjectOf } from './report';
import { parseConfigXml } from './xml';

/** A configuration file, and the values for its placeholders. */
export interface ConfigSource {
  file: string;
  defines: Record<string, string>;
  /** The process's own unless given. */
  environment?: Record<string, string | undefined>;
  /** By absolute path, the text that an editor has in place of what is on disk. */
  unsaved?: Map<string, string>;
  /** Needed for a file with key stores. `loadConfiguration` supplies it. */
  parseKeyStore?: KeyStoreParser;
}

type ReadConfiguration = Configuration & { report: ConfigReport };

const MAX_UNSET = 20;

/** As `readConfiguration`. The parser of key stores takes 14 ms to load, so only a file that has one waits for it. */
export async function loadConfiguration(source: ConfigSource, settings: PolicySettings): Promise<Configuration> {
  try {
    return readConfiguration(source, settings);
  } catch (error) {
    if (!(error instanceof KeyStoreParserNeeded)) throw error;
    const { parseKeyStore } = await import('../../wire/key-stores/parse');
    return readConfiguration({ ...source, parseKeyStore }, settings);
  }
}

/** Throws a ConfigError if the file is broken or has something that refuses the start. */
export function readConfiguration(source: ConfigSource, settings: PolicySettings = {}): Configuration {
  const configuration = read(source, settings, new ConfigFiles(source.file, source.unsaved, source.parseKeyStore));
  const [first, ...others] = configuration.report.entries.filter(({ verdict }) => verdict === 'refused');
  if (!first) return configuration;
  const more = others.map((entry) => `\n${formatPosition(entry)}: ${subjectOf(entry)}: ${entry.reason}`);
  throw new ConfigError(first, `${subjectOf(first)}: ${first.reason}${more.join('')}`);
}

/** What a start with this file would apply, and what not. A broken file gives a report with an error. */
export function reportOn(source: ConfigSource): ConfigReport {
  const files = new ConfigFiles(source.file, source.unsaved, source.parseKeyStore);
  try {
    return read(source, {}, files).report;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const { position, reason: cause } = error;
    return { file: resolve(source.file), files: [...files.paths], entries: [], error: { ...position, cause } };
  }
}

/**
 * A placeholder without a value refuses the start. So that the report still covers the whole file and names all such
 * placeholders at once, the file is read again with a stand-in for each.
 */
function read(source: ConfigSource, settings: PolicySettings, files: ConfigFiles): ReadConfiguration {
  const unset: UnsetPlaceholder[] = [];
  for (;;) {
    // "1" passes for a name, a number, a port and a boolean.
    const defines = { ...source.defines, ...Object.fromEntries(unset.map(({ placeholder }) => [placeholder, '1'])) };
    try {
      const configuration = readOnce({ ...source, defines }, settings, files);
      const { report } = configuration;
      return { ...configuration, report: { ...report, entries: refuseUnset(report.entries, unset) } };
    } catch (error) {
      if (error instanceof KeyStoreParserNeeded) throw error;
      if (!(error instanceof UnsetPlaceholder) || unset.length === MAX_UNSET) throw unset[0] ?? error;
      unset.push(error);
    }
  }
}

/** Replaces the verdicts that rest on a stand-in. Throws if a placeholder is in a place that has no verdict. */
function refuseUnset(entries: ReportEntry[], unset: UnsetPlaceholder[]): ReportEntry[] {
  for (const error of unset) {
    if (!entries.some((entry) => formatPosition(entry) === formatPosition(error.position))) throw error;
  }
  return entries.flatMap((entry, index) => {
    const here = unset.filter(({ position }) => formatPosition(position) === formatPosition(entry));
    if (here.length === 0) return entry;
    const isFirst = index === 0 || formatPosition(entries[index - 1]!) !== formatPosition(entry);
    return isFirst ? here.map(({ reason }): ReportEntry => ({ ...entry, verdict: 'refused', reason })) : [];
  });
}

function readOnce(
  { file: given, defines, environment = process.env }: ConfigSource,
  settings: PolicySettings,
  files: ConfigFiles,
): ReadConfiguration {
  const file = resolve(given);
  const isArtemis = parseConfigXml(file, files.read(file), ({ text }) => text).name === 'configuration';
  const { root, configuration } = (isArtemis ? readArtemis : readActiveMq)(
    { file, defines, environment },
    files,
    settings,
  );
  const paths = [...files.paths];
  const entries = root
    .report()
    .sort((a, b) => paths.indexOf(a.file) - paths.indexOf(b.file) || a.line - b.line || a.column - b.column);
  return { ...configuration, report: { file, files: paths, entries } };
}
