import { basename } from 'node:path';
import { formatPosition, subjectOf } from '../../broker/config/report';
import { type Row, type Scope, WARNING } from '../row';
import { dotted, lines } from '../text';

/** The configuration file in force, and below it what the broker does not apply. */
export function configRow({ connection }: Scope): Row | undefined {
  if (!connection.config) return undefined;
  const { file, missing } = connection.config;
  const missingRows = (): Row[] =>
    missing.map((entry) => ({
      key: `${formatPosition(entry)} ${subjectOf(entry)}`,
      label: subjectOf(entry),
      description: `line ${entry.line}`,
      tooltip: lines(entry.reason, formatPosition(entry)),
      icon: 'warning',
      color: WARNING,
      click: 'jms.goToCode',
      target: { position: entry },
    }));
  return {
    key: 'config',
    label: basename(file),
    description: dotted('in force', missing.length > 0 && `${missing.length} not applied`),
    tooltip: `The broker behaves as ${file} said when it started.`,
    icon: 'settings-gear',
    color: missing.length > 0 ? WARNING : undefined,
    tags: ['config'],
    click: 'jms.goToCode',
    target: { connection, position: { file, line: 1, column: 1 } },
    children: missing.length > 0 ? missingRows : undefined,
  };
}
