import type { DebugState } from '../../../jms/debugging';
import type { Finding } from '../../../jms/findings';
import { formatDestination } from '../../../jms/destination';
import { type Row, type Scope, WARNING } from '../../row';
import { dotted } from '../../text';
import { destinationsOf } from '../destinations';
import { armedGroupRow } from './breakpoints';
import { findingRow, findingsBySubject, subjectKey, withFindings } from './findings';
import { lastingTransactions, transactionGroupRow } from './transactions';

/** Adds the debugger's sections to those of a broker, and its marks and menus to the rows inside them. */
export function withDebugger(scope: Scope, sections: Row[], now = Date.now()): Row[] {
  const { connection, debug } = scope;
  const state = debug?.get(connection);
  if (!debug || !state) return sections;

  const lasting = lastingTransactions(state.transactions, now);
  const transactions = transactionGroupRow(connection, lasting, (each) => debug.firstSends(connection, each), now);
  const armed = armedGroupRow(connection, state);
  const place = sections.findIndex(({ key }) => key === 'durables');
  return [
    ...(armed ? [armed] : []),
    ...findingsWithoutRow(scope, state.findings, new Set(lasting.map(({ id }) => `transaction ${id}`))).map((finding) =>
      findingRow(connection, finding),
    ),
    ...sections.toSpliced(place, 0, transactions).map(markerFor(scope, state)),
  ];
}

/** The findings whose subject has no row, or only one that is hidden among the clients. */
function findingsWithoutRow({ overview }: Scope, findings: Finding[], rows: Set<string>): Finding[] {
  if (findings.length === 0) return [];
  for (const { destination } of destinationsOf(overview)) rows.add(formatDestination(destination));
  for (const durable of overview.durables ?? []) rows.add(subjectKey({ kind: 'durable', ...durable }));
  return findings.filter(({ subjects }) => !subjects.some((subject) => rows.has(subjectKey(subject))));
}

/** Returns a function that adds the debugger's marks to a row, which it identifies by the row's target. */
function markerFor({ connection }: Scope, state: DebugState): (row: Row) => Row {
  const findings = findingsBySubject(state.findings);
  const paused = new Set(state.paused.map(formatDestination));
  const held = new Set(state.held.map(({ message }) => formatDestination(message.destination)));

  const markDestination = (row: Row, name: string): Row => {
    const stopped = paused.has(name) ? 'paused' : held.has(name) && 'at a breakpoint';
    const pausable = row.tags?.includes('queue') && (paused.has(name) ? 'paused' : 'pausable');
    return {
      ...row,
      ...(stopped && { description: dotted(stopped, row.description), icon: 'debug-pause', color: WARNING }),
      tags: [...(row.tags ?? []), 'timeline', 'breakable', 'faultable', pausable],
    };
  };

  const mark = (unmarked: Row): Row => {
    const { children, target = {}, tags = [] } = unmarked;
    const { destination, durable, transaction, client, consumerId } = target;
    const row = children ? { ...unmarked, children: () => children().map(mark) } : unmarked;
    const about = (key: string, marked = row): Row => withFindings(marked, connection, findings.get(key));
    if (destination && tags.includes('destination')) {
      const name = formatDestination(destination);
      return about(name, markDestination(row, name));
    }
    if (durable) return about(subjectKey({ kind: 'durable', ...durable }));
    if (transaction) return about(`transaction ${transaction.id}`);
    if (consumerId) return about(`consumer ${consumerId}`);
    if (!client) return row;
    const troubled = client.consumers.some(({ id }) => findings.has(`consumer ${id}`));
    return {
      ...row,
      ...(troubled && { icon: 'warning', color: WARNING }),
      target: { ...target, connection },
      tags: [...tags, 'timeline', 'faultable', 'cuttable'],
    };
  };
  return mark;
}
