import { mount } from '../shared/mount';
import './browser.css';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { isTopic } from '../../../jms/destination';
import {
  type BrowserOffers,
  type BulkAction,
  type ListQuery,
  queryKey,
  type RowId,
  type Sample,
} from '../../protocol/listing';
import type { MessageRef } from '../../protocol/message';
import { withSample } from '../../protocol/rates';
import type { BrowserState } from '../../protocol/requests';
import { destinationOf, recentSourceOf } from '../../protocol/sources';
import { Detail } from '../message/detail';
import { Button, Notice, TaskLine } from '../shared/controls';
import { request, useEvent, useLatest, useSavedState } from '../shared/host';
import { useControlKeys, useFirstFocus } from '../shared/keyboard';
import { SessionBar } from '../shared/session-bar';
import { useTask } from '../shared/task';
import { Chart } from './chart';
import { FilterBar, useFilters } from './filters';
import { EmptyList, Heading } from './heading';
import { ListBar } from './list-bar';
import { ReceiveButton } from './receive';
import { Split } from './split';
import { Table } from './table';
import { useColumns } from './use-columns';
import { useSelection } from './use-selection';

function Browser(): VNode | null {
  const [state, update] = useSavedState<BrowserState>();
  const { connectionId, source, query, sessionId, widths = {} } = state;
  const task = useTask();
  const connection = useLatest('connections')?.find(({ id }) => id === connectionId);
  const list = useLatest('list');
  const offers = useLatest('offers');
  const selection = useSelection(list);
  const [samples, setSamples] = useState<Sample[]>([]);
  const [received, setReceived] = useState<MessageRef>();
  const columns = useColumns(state, update);
  const [goTo, setGoTo] = useState<{ row: number }>();

  const changeQuery = (changes: Partial<ListQuery>): void => update((old) => ({ query: { ...old.query, ...changes } }));
  const filters = useFilters(query, changeQuery);
  useEvent('showView', (view) => changeQuery({ view }));
  useEvent('sample', (sample) => setSamples((old) => withSample(old, sample)));
  // Not a layout effect: that would send the query before the page's ready message, which resets the host.
  useEffect(() => void request('query', query), [queryKey(query)]);
  useLayoutEffect(() => selection.active && setReceived(undefined), [selection.active?.row.key]);
  useFirstFocus(list !== undefined && offers !== undefined, '.table');
  useControlKeys({ f: () => document.querySelector<HTMLElement>('[aria-label=Search]')?.focus() });
  if (!list || !offers) return null;

  const destination = destinationOf(source);
  // No action may take rows that belong to another selector, search or view than the one on screen.
  const outdated = queryKey({ ...query, selector: filters.selector, search: filters.search }) !== queryKey(list.query);
  const reason = filters.refused ? 'Correct or clear the selector first.' : 'The list is being updated…';
  const whyOutdated = outdated ? reason : undefined;
  const { retry, ...otherActions } = offers.actions;
  const actions: BrowserOffers['actions'] = columns.deadLetters && retry !== undefined ? offers.actions : otherActions;
  const refTo = (row: RowId): MessageRef => {
    const from = list.source.kind === 'recent' ? recentSourceOf(list.source.destination, row) : list.source;
    return { kind: 'listed', connectionId, source: from, key: row.key, id: row.id };
  };

  const askForRow = async (): Promise<void> => {
    const row = await request('askForRow', { rows: list.rows });
    if (row !== null) setGoTo({ row });
  };
  const selectAll = (): void =>
    whyOutdated ? task.say({ level: 'warning', text: whyOutdated }) : selection.selectAll();
  const act = (action: BulkAction): void => {
    if (selection.count === 0 || actions[action] === undefined) return;
    const whyNot = whyOutdated ?? actions[action];
    if (whyNot) return task.say({ level: 'warning', text: whyNot });
    task.run('Waiting for your answer…', async (signal) => {
      const report = await request('bulk', { query: list.query, action, picked: selection.picked }, signal);
      if (report && ['delete', 'move', 'retry'].includes(action)) selection.clear();
      return report;
    });
  };
  const [left, right] = !selection.picked.snapshot && selection.count === 2 ? selection.picked.rows.map(refTo) : [];
  const compare = left && right && ((): void => task.run('Comparing…', () => request('compare', { left, right })));
  const onReceived = (message: MessageRef | undefined): void => {
    if (message) selection.clear();
    setReceived(message);
  };

  const { row: activeRow, gone } = selection.active ?? {};
  const shown = received ?? (activeRow && refTo(activeRow));
  // A message that failed to load while the broker was away loads again when the list does.
  const revision = `${activeRow?.deliveryCount} ${list.problem}`;
  const detail = shown && (
    <Detail message={shown} revision={revision} onClause={filters.addClause} onColumn={columns.addProperty}>
      {received && <span class="badge">Received</span>}
      {gone && <span class="badge">No longer in this list</span>}
      {!gone && activeRow?.heldBy !== undefined && <span class="badge ellipsis">Held by {activeRow.heldBy}</span>}
    </Detail>
  );
  return (
    <main class="page">
      <Heading
        source={source}
        connectionName={connection?.name}
        views={offers.views}
        view={query.view}
        sample={samples.at(-1)}
        onView={(view) => changeQuery({ view })}
      >
        {columns.deadLetters && list.source.kind === 'queue' && (
          <Button
            label="Group Dead Letters"
            look="quiet"
            icon="group-by-ref-type"
            onClick={() => void request('groupQueue', {})}
          />
        )}
        {offers.chart !== undefined && (
          <Button
            label="Depth and Rates"
            look="icon"
            icon="graph-line"
            pressed={Boolean(state.chart)}
            whyNot={state.chart ? null : offers.chart}
            onClick={() => update({ chart: !state.chart })}
          />
        )}
        <Button
          label="Go to Row…"
          look="icon"
          icon="list-ordered"
          whyNot={list.rows ? null : 'There are no rows.'}
          onClick={() => void askForRow()}
        />
        <Button label="Choose Columns…" look="icon" icon="table" onClick={() => void columns.choose()} />
        <Button label="Refresh" look="icon" icon="refresh" onClick={() => void request('refresh', {})} />
      </Heading>
      {state.chart && <Chart samples={samples} hasDepth={!destination || !isTopic(destination)} />}
      <FilterBar filters={filters} />
      {list.incomplete && <Notice level="warning">{list.incomplete}</Notice>}
      {list.problem && list.rows > 0 && <Notice level="warning">{list.problem}</Notice>}
      <ListBar
        list={list}
        whyOutdated={whyOutdated}
        selected={selection.count}
        actions={actions}
        onAction={act}
        onCompare={compare}
        onSelectAll={selectAll}
      />
      <Split share={state.split} lower={detail} onChange={(split) => update({ split })}>
        <Table
          key={queryKey(list.query)}
          list={list}
          columns={columns.shown}
          widths={widths}
          selection={selection}
          outdated={outdated}
          goTo={goTo}
          onRows={columns.notice}
          onResize={(id, width) => update((old) => ({ widths: { ...old.widths, [id]: width } }))}
          onClause={filters.addClause}
          onSelectAll={selectAll}
          onDelete={() => act('delete')}
        >
          <EmptyList list={list} connection={connection} />
        </Table>
      </Split>
      <footer class="footer">
        <TaskLine />
        {connection && destination && (
          <div class="bar">
            <Button label="New Message" icon="add" onClick={() => void request('newMessage', { sessionId })} />
            {!isTopic(destination) && (
              <ReceiveButton
                connection={connection}
                sessionId={sessionId}
                queue={destination}
                list={list}
                selection={selection}
                whyOutdated={whyOutdated}
                onReceived={onReceived}
              />
            )}
            <span class="spacer" />
            <SessionBar connection={connection} sessionId={sessionId} onChange={(id) => update({ sessionId: id })} />
          </div>
        )}
      </footer>
    </main>
  );
}

mount(Browser);
