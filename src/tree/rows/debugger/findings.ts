import type { Connection } from '../../../bridge/connection';
import type { Finding, FindingSubject } from '../../../jms/findings';
import { formatDestination } from '../../../jms/destination';
import { backlogOf } from '../../../webview/protocol/finding-filter';
import { formatNumber } from '../../../jms/wording';
import { withShortIds } from '../../../webview/protocol/names';
import { type Row, WARNING } from '../../row';
import { dotted, lines, wrap } from '../../text';

/** The first findings show their cause without a click. More would push the queues out of sight. */
const EXPANDED_FINDINGS = 3;
const LISTED_FINDINGS = 10;
/** A row cannot wrap, so a cause takes several rows. This many characters fit the sidebar's default width. */
const CAUSE = { width: 34, rows: 6 };

export function subjectKey(subject: FindingSubject): string {
  if (subject.kind === 'destination') return formatDestination(subject.destination);
  if (subject.kind === 'durable') return JSON.stringify([subject.clientId, subject.name]);
  if (subject.kind === 'transaction') return `transaction ${subject.id}`;
  return 'consumerId' in subject ? `consumer ${subject.consumerId}` : JSON.stringify(subject);
}

export function findingsBySubject(findings: Finding[]): Map<string, Finding[]> {
  const found = new Map<string, Finding[]>();
  for (const finding of findings) {
    for (const key of finding.subjects.map(subjectKey)) found.set(key, [...(found.get(key) ?? []), finding]);
  }
  return found;
}

/** All findings, in one place that does not depend on their application or destination being there. */
export function findingGroupRow(connection: Connection, findings: Finding[]): Row {
  const rows = (): Row[] =>
    findings
      .toSorted((a, b) => a.since - b.since)
      .map((finding, index) => findingRow(connection, finding, index < EXPANDED_FINDINGS));
  const more = findings.length - LISTED_FINDINGS;
  return {
    key: 'findings',
    label: 'Findings',
    description: formatNumber(findings.length),
    icon: 'warning',
    color: WARNING,
    expanded: true,
    children: () => [
      ...rows().slice(0, LISTED_FINDINGS),
      ...(more > 0
        ? [
            {
              key: 'more',
              label: `${formatNumber(more)} more`,
              icon: 'ellipsis',
              children: () => rows().slice(LISTED_FINDINGS),
            },
          ]
        : []),
    ],
  };
}

function findingRow(connection: Connection, finding: Finding, expanded: boolean): Row {
  const { id, title, happened, change, messageId } = finding;
  const source = backlogOf(finding);
  const common = {
    tooltip: `${title}\n\n${happened}\n\n${change}`,
    target: { connection, finding, source, messageId: messageId ?? undefined },
    click: 'jms.explainFinding',
  };
  const cause = withShortIds(happened);
  return {
    ...common,
    key: id,
    label: title,
    description: cause,
    icon: 'lightbulb',
    color: WARNING,
    tags: ['finding', messageId && 'history', source && 'waiting'],
    expanded,
    children: () =>
      wrap(cause, CAUSE.width, CAUSE.rows).map((line, index) => ({
        ...common,
        key: String(index),
        label: '',
        spokenLabel: 'Cause',
        description: line,
      })),
  };
}

export function withWarning(row: Row, findings: Finding[] = []): Row {
  if (findings.length === 0) return row;
  const titles = new Set(findings.map(({ title }) => title));
  return {
    ...row,
    tooltip: lines(row.tooltip ?? row.label, `Findings: ${dotted(...titles)}`),
    icon: 'warning',
    color: WARNING,
  };
}
