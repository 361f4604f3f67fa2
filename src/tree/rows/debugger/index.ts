import type { DebugState } from '../../../jms/debugging';
import { concernsApplication } from '../../../webview/protocol/finding-filter';
import { formatDestination } from '../../../jms/destination';
import { type Row, type Scope, WARNING } from '../../row';
import { dotted } from '../../text';
import { armedGroupRow } from './breakpoints';
import { findingGroupRow, findingsBySubject, subjectKey, withWarning } from './findings';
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
    ...(state.findings.length > 0 ? [findingGroupRow(connection, state.findings)] : []),
    ...sections.toSpliced(place, 0, transactions).map(markerFor(scope, state)),
  ];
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
      tags: [...(row.tags ?? []), 'timeline', 'breakable', 'faultable', pausable, pausable && 'waiting'],
    };
  };

  const mark = (unmarked: Row): Row => {
    const { children, target = {}, tags = [] } = unmarked;
    const { destination, durable, transaction, application, client, consumerId } = target;
    const row = children ? { ...unmarked, children: () => children().map(mark) } : unmarked;
    const about = (key: string, marked = row): Row => withWarning(marked, findings.get(key));
    const tagged = (...more: NonNullable<Row['tags']>): Row => ({
      ...row,
      target: { ...target, connection },
      tags: [...tags, ...more],
    });
    if (destination && tags.includes('destination')) {
      const name = formatDestination(destination);
      return about(name, markDestination(row, name));
    }
    if (durable) return about(subjectKey({ kind: 'durable', ...durable }), tagged('waiting'));
    if (transaction) return about(`transaction ${transaction.id}`);
    if (consumerId) return about(`consumer ${consumerId}`, tagged(target.source && 'waiting'));
    if (!application) return client ? tagged('timeline', 'faultable', 'cuttable') : row;
    return withWarning(
      tagged('timeline', 'renamable', client && 'faultable', client && 'cuttable'),
      state.findings.filter((finding) => concernsApplication(finding, application)),
    );
  };
  return mark;
}
