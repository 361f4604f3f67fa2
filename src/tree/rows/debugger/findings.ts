import type { Connection } from '../../../bridge/connection';
import type { Finding, FindingSubject } from '../../../jms/findings';
import { formatDestination } from '../../../jms/destination';
import { type Row, WARNING } from '../../row';
import { dotted, lines } from '../../text';

export function subjectKey(subject: FindingSubject): string {
  switch (subject.kind) {
    case 'destination':
      return formatDestination(subject.destination);
    case 'durable':
      return JSON.stringify([subject.clientId, subject.name]);
    case 'consumer':
      return `consumer ${subject.consumerId}`;
    case 'transaction':
      return `transaction ${subject.id}`;
  }
}

export function findingsBySubject(findings: Finding[]): Map<string, Finding[]> {
  const found = new Map<string, Finding[]>();
  for (const finding of findings) {
    for (const key of finding.subjects.map(subjectKey)) found.set(key, [...(found.get(key) ?? []), finding]);
  }
  return found;
}

export function findingRow(connection: Connection, finding: Finding): Row {
  const { id, title, happened, change } = finding;
  return {
    key: `finding ${id}`,
    label: title,
    description: `${happened} ${change}`,
    tooltip: `${happened}\n\n${change}`,
    icon: 'lightbulb',
    color: WARNING,
    target: { connection, finding },
    tags: ['finding'],
    click: 'jms.explainFinding',
  };
}

/** Marks a row that has findings, and lists them as its first children, after its line of counts. */
export function withFindings(row: Row, connection: Connection, findings: Finding[] = []): Row {
  if (findings.length === 0) return row;
  return {
    ...row,
    // VS Code expands a row only when it first appears, so a collapsed row gets a new key to make it expand.
    key: row.children && row.expanded ? row.key : `${row.key} with findings`,
    tooltip: lines(row.tooltip ?? row.label, `Findings: ${dotted(...findings.map(({ title }) => title))}`),
    icon: 'warning',
    color: WARNING,
    expanded: true,
    children() {
      const rows = row.children?.() ?? [];
      const place = rows[0]?.key === 'counts' ? 1 : 0;
      return rows.toSpliced(place, 0, ...findings.map((finding) => findingRow(connection, finding)));
    },
  };
}
