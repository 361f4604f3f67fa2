import { mount } from '../shared/mount';
import '../shared/heading.css';
import './timeline.css';
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { TimelineEvent, TimelineFilter } from '../../../jms/debugging';
import { type Destination, isTopic } from '../../../jms/destination';
import { counted } from '../../../jms/wording';
import type { TimelineState } from '../../protocol/debugger';
import { passesFilter } from '../../protocol/finding-filter';
import type { ConnectionView } from '../../protocol/status';
import { type EventRow, eventRowsOf } from '../../protocol/timeline-rows';
import { EventTable } from '../history/event-table';
import { History } from '../history/history';
import { Button, Icon, Notice, Placeholder, TaskLine } from '../shared/controls';
import { request, useAnswer, useEvent, useLatest, useSavedState } from '../shared/host';
import { useFirstFocus } from '../shared/keyboard';
import { ConnectButton } from '../shared/session-bar';
import { useTask } from '../shared/task';
import { FilterBar, KindToggles } from './filter-bar';
import { Findings } from './findings';
import { useTimeline } from './use-timeline';

/** The delay before a history is requested, so that holding an arrow key does not request one for every row. */
const SETTLE_MS = 40;

function Timeline(): VNode {
  const [{ connectionId, filter, messageId, findingId }, update] = useSavedState<TimelineState>();
  const task = useTask();
  const connection = useLatest('connections')?.find(({ id }) => id === connectionId);
  const findings = (useLatest('findings') ?? []).filter((finding) => passesFilter(finding, filter));
  const [paused, setPaused] = useState(false);
  const [selected, setSelected] = useState<EventRow>();
  const { timeline, loadEarlier, clear } = useTimeline(filter, paused);
  const events = useMemo(() => eventRowsOf(timeline.rows), [timeline]);
  useFirstFocus(true, '.events');

  useEvent('showInTimeline', (state) => {
    update({ messageId: undefined, findingId: undefined, ...state });
    setSelected(undefined);
    setPaused(false);
  });
  // A message that was asked for by its id is shown at its latest event.
  const latest = messageId === undefined ? undefined : events.findLast(({ event }) => event.messageId === messageId);
  useEffect(() => {
    if (latest && selected?.event.messageId !== messageId) setSelected(latest);
  }, [latest, selected]);

  const select = (row: EventRow | undefined): void => {
    setSelected(row);
    update({ messageId: row?.event.messageId ?? undefined });
  };
  const narrow = (changes: TimelineFilter): void => update((old) => ({ filter: { ...old.filter, ...changes } }));
  // The filter shows its application's present name.
  const application = useMemo(
    () =>
      filter.application &&
      events.find(({ event }) => event.application?.id === filter.application?.id)?.event.application,
    [events],
  );
  useEffect(() => {
    if (application && application.name !== filter.application?.name) narrow({ application });
  }, [application?.name]);
  const queue = latest && queueHolding(latest.event);
  const filtered = Object.values(filter).some((part) => part !== undefined);
  return (
    <main class="page">
      <header class="bar heading timeline-heading">
        <Icon name="history" />
        <h1>Timeline</h1>
        <FilterBar filter={filter} onChange={narrow} />
        <span class="muted ellipsis heading-facts" role="status" aria-live="off" aria-label="Count">
          {`${counted(events.length, 'event')}${paused ? ' · paused' : ''}`}
        </span>
        {messageId !== undefined && queue && (
          <Button
            label="Why is it waiting?"
            look="quiet"
            icon="question"
            onClick={() => void request('explainBacklog', { source: { kind: 'queue', destination: queue }, messageId })}
          />
        )}
        {timeline.hasEarlier && (
          <Button label="Earlier" look="quiet" icon="fold-up" onClick={() => task.run('Loading…', loadEarlier)} />
        )}
        <Button
          label={paused ? 'Resume' : 'Pause'}
          title={paused ? 'Catch up with the broker' : 'Stop this view. The broker goes on'}
          look="quiet"
          icon={paused ? 'debug-continue' : 'debug-pause'}
          pressed={paused}
          onClick={() => setPaused(!paused)}
        />
        <Button
          label="Clear"
          look="icon"
          icon="clear-all"
          onClick={() => {
            select(undefined);
            clear();
          }}
        />
      </header>
      <KindToggles filter={filter} onChange={narrow} />
      {connection?.problem && events.length > 0 && <Notice level="warning">{connection.problem}</Notice>}
      <Findings
        connectionId={connectionId}
        findings={findings}
        openId={findingId}
        onOpen={(finding) => update({ findingId: finding?.id, messageId: finding?.messageId ?? messageId })}
      />
      <div class="events-and-history">
        <EventTable
          timeline={timeline}
          selected={selected}
          messageId={messageId}
          onSelect={select}
          onLane={(lane) => narrow(lane.filter ?? {})}
        >
          <NoEvents connection={connection} filtered={filtered} />
        </EventTable>
        {messageId !== undefined ? (
          <LiveHistory {...{ connectionId, messageId, timeline, selected }} onClose={() => select(undefined)} />
        ) : (
          selected && (
            <History {...{ messageId, timeline, selected }} history={undefined} onClose={() => select(undefined)} />
          )
        )}
      </div>
      <TaskLine />
    </main>
  );
}

/** The queue that a message may still wait in after its latest event. */
function queueHolding({ kind, destination }: TimelineEvent): Destination | undefined {
  const hasLeft = ['acknowledged', 'threw', 'expired', 'dead-lettered', 'dropped'].includes(kind);
  return destination && !isTopic(destination) && !hasLeft ? destination : undefined;
}

/** A message's history, requested again whenever the timeline has new events. */
function LiveHistory(props: Omit<Parameters<typeof History>[0], 'history'> & { messageId: string }): VNode {
  const { messageId, timeline } = props;
  const { value, error, pending } = useAnswer('history', { messageId }, [messageId, timeline.place], SETTLE_MS);
  const history = !pending || value?.messageId === messageId ? value : undefined;
  return <History {...props} history={history} problem={error} />;
}

function NoEvents({ connection, filtered }: { connection: ConnectionView | undefined; filtered: boolean }): VNode {
  if (!connection) return <Placeholder>Loading…</Placeholder>;
  if (connection.problem) {
    return (
      <Placeholder icon="debug-disconnect">
        {connection.problem}
        <ConnectButton connection={connection} />
      </Placeholder>
    );
  }
  if (filtered) return <Placeholder icon="search">No event matches yet.</Placeholder>;
  return <Placeholder icon="pulse">What your application sends, receives and commits appears here.</Placeholder>;
}

mount(Timeline);
