import '../shared/heading.css';
import type { ComponentChildren, VNode } from 'preact';
import type { MessageSource } from '../../../jms/browsing';
import { counted, formatNumber } from '../../../jms/wording';
import { type BrowserOffers, type BrowserView, isFiltered, type ListStatus, type Sample } from '../../protocol/listing';
import { destinationOf, titleOf } from '../../protocol/sources';
import type { ConnectionView } from '../../protocol/status';
import { visible } from '../../protocol/visible-text';
import { type Choice, Icon, Placeholder, Tabs } from '../shared/controls';
import { ConnectButton } from '../shared/session-bar';

const VIEWS: Choice<BrowserView>[] = [
  { value: 'stored', label: 'Pending', title: 'What the broker holds now. Browsing consumes nothing' },
  { value: 'recent', label: 'Recent', title: 'What lately passed through, consumed or not' },
  { value: 'live', label: 'Live', title: 'What is sent from now on, newest first' },
];

interface HeadingProps {
  source: MessageSource;
  connectionName: string | undefined;
  views: BrowserOffers['views'];
  view: BrowserView;
  sample: Sample | undefined;
  onView(view: BrowserView): void;
  /** The buttons at the end of the heading. */
  children: ComponentChildren;
}

export function Heading({ source, connectionName, views, view, sample, onView, children }: HeadingProps): VNode {
  const choices = VIEWS.filter(({ value }) => value in views).map((choice) => ({
    ...choice,
    whyNot: views[choice.value],
  }));
  const { enqueued, dequeued, consumers } = sample ?? {};
  const counts = [
    enqueued !== undefined && `${formatNumber(enqueued)} enqueued`,
    dequeued !== undefined && `${formatNumber(dequeued)} dequeued`,
    consumers !== undefined && counted(consumers, 'consumer'),
  ];
  const isTopic = destinationOf(source)?.kind.endsWith('topic');
  return (
    <header class="bar heading">
      <Icon name={isTopic ? 'broadcast' : source.kind === 'scheduled' ? 'clock' : 'inbox'} />
      <h1 class="ellipsis">{visible(titleOf(source))}</h1>
      {choices.length > 1 && <Tabs label="View" value={view} choices={choices} onChange={onView} />}
      <span class="muted ellipsis heading-facts">{[connectionName, ...counts].filter(Boolean).join(' · ')}</span>
      {children}
    </header>
  );
}

/** Shown in place of an empty table, to explain why it has no rows. */
export function EmptyList({ list, connection }: { list: ListStatus; connection: ConnectionView | undefined }): VNode {
  const { query } = list;
  const filtered = isFiltered(query);
  if (list.problem)
    return (
      <Placeholder icon="debug-disconnect">
        {list.problem}
        {connection && <ConnectButton connection={connection} />}
      </Placeholder>
    );
  if (list.scanning !== undefined) return <Placeholder>{filtered ? 'Searching…' : 'Loading…'}</Placeholder>;
  if (list.live)
    return <Placeholder icon="pulse">Watching for {filtered && 'matching '}messages. Nothing is consumed.</Placeholder>;
  if (filtered)
    return (
      <Placeholder icon="search">No message matches{list.incomplete && ' in the part that was searched'}.</Placeholder>
    );
  if (list.incomplete) return <Placeholder icon="inbox">No message can be shown.</Placeholder>;
  if (query.view === 'recent') return <Placeholder icon="history">Nothing has passed through here lately.</Placeholder>;
  return <Placeholder icon="inbox">No messages are pending.</Placeholder>;
}
