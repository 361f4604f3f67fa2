import { isAbsolute, relative } from 'node:path';
import { reportOn } from '../broker/config/read';
import { formatPosition, type Position, type ReportEntry, subjectOf, type Verdict } from '../broker/config/report';
import { parseKeyStore } from '../wire/key-stores/parse';
import { EXIT } from './exit-codes';
import { note, print } from './terminal';

export interface ConfigFlags {
  define?: Record<string, string>;
  json?: boolean;
}

const HEADINGS: Record<Verdict, string> = {
  applied: 'Applied',
  'no-effect': 'No effect here',
  missing: 'Missing, and changes behaviour',
  refused: 'Refuses the start',
};

/** Prints the verdict on each element of a configuration file. It starts no broker. */
export async function config(file: string, { define: defines = {}, json }: ConfigFlags): Promise<void> {
  const report = reportOn({ file, defines, parseKeyStore });
  const { entries, error } = report;
  if (error || entries.some(({ verdict }) => verdict === 'refused')) process.exitCode = EXIT.badFile;
  if (json) return print(JSON.stringify(report));
  if (error) return note(`${where(error)}: ${error.cause}`);

  const lines: string[] = [];
  for (const [verdict, heading] of Object.entries(HEADINGS)) {
    const group = entries.filter((entry) => entry.verdict === verdict);
    if (group.length > 0) lines.push(`${heading}:`, ...linesFor(group), '');
  }
  if (entries.every(({ verdict }) => verdict === 'applied' || verdict === 'no-effect'))
    lines.push('Nothing is missing.');
  else lines.pop();
  await print(lines);
}

/** Attributes share a line with their element, and with each other, where the reason is the same. */
function linesFor(entries: ReportEntry[]): string[] {
  const merged: ReportEntry[] = [];
  for (const entry of entries) {
    const last = merged.at(-1);
    const joins = entry.attribute && last?.element === entry.element && last.reason === entry.reason;
    const sameTag = joins && (last.line === entry.line || entry.verdict === 'applied');
    if (sameTag) last.attribute = [last.attribute, entry.attribute].join(' ').trim();
    else merged.push({ ...entry });
  }
  return merged.map((entry) => `  ${where(entry)}: ${subjectOf(entry)} ${entry.reason ?? ''}`.trimEnd());
}

function where(position: Position): string {
  const near = relative('.', position.file);
  return formatPosition(near.startsWith('..') || isAbsolute(near) ? position : { ...position, file: near });
}
