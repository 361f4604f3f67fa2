import { mount } from '../shared/mount';
import '../shared/heading.css';
import './map.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { counted, formatNumber } from '../../../jms/wording';
import { filterMap } from '../../../operations/map/filter';
import { toMermaid } from '../../../operations/map/mermaid';
import type { SystemMap } from '../../../operations/map/system-map';
import type { MapState } from '../../protocol/map';
import { visible } from '../../protocol/visible-text';
import { Button, type Choice, Icon, Notice, Placeholder, Select, TaskLine } from '../shared/controls';
import { FilterBox, useFilterText } from '../shared/filter-box';
import { request, useLatest, useSavedState } from '../shared/host';
import { useControlKeys, useFirstFocus } from '../shared/keyboard';
import { ConnectButton } from '../shared/session-bar';
import { useTask } from '../shared/task';
import { NodeDetail } from './node-detail';
import { focusPicture, Picture } from './picture';
import { useLayout, useLiveMap } from './use-map';

const FILTER_BOX = '.filter-box input';
/** More than this is of no use as a picture, and takes minutes to lay out. docs/map.md states it. */
const MOST_SHOWN = { nodes: 1000, links: 2000 };

const STATUS_CHOICES: Choice<NonNullable<MapState['status']> | 'all'>[] = [
  { value: 'all', label: 'Everything' },
  { value: 'never-seen', label: 'Declared, never seen' },
  { value: 'not-in-code', label: 'Seen, not found in code' },
];

function MapPage(): VNode {
  const [state, update] = useSavedState<MapState>();
  const { connectionId, text = '', status, around, includeTests = false, selectedId } = state;
  const task = useTask();
  const connections = useLatest('connections');
  const connection = connections?.find(({ id }) => id === connectionId);
  const { answer, error } = useLiveMap(includeTests);
  const [typed, setTyped] = useFilterText(text);
  useFirstFocus(true, FILTER_BOX);
  useControlKeys({ f: () => document.querySelector<HTMLInputElement>(FILTER_BOX)?.select() });

  const whole = answer?.map;
  const view = JSON.stringify([text.trim(), status, around]);
  const shown = useMemo(() => whole && filterMap(whole, state), [whole, view]);
  const tooLarge = !!shown && (shown.nodes.length > MOST_SHOWN.nodes || shown.links.length > MOST_SHOWN.links);
  const { laidOut, pending } = useLayout(tooLarge ? undefined : shown, view);
  const [selected, centre] = [selectedId, around].map((wanted) => whole?.nodes.find(({ id }) => id === wanted));
  // The button that led here may have gone, and the focus with it.
  useLayoutEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) focusPicture();
  }, [selectedId, around]);

  const showAround = (id: string): void =>
    update({ around: id === around ? undefined : id, selectedId: id, text: '', status: undefined });
  const goTo = (id: string): void => {
    if (shown?.nodes.some((node) => node.id === id)) update({ selectedId: id });
    else showAround(id);
  };
  const copy = (): void =>
    task.run('Copying…', async () => {
      await request('copyText', { text: toMermaid(shown!) });
      return { level: 'info', text: `Copied ${describeSize(shown!)} as Mermaid.` };
    });

  const content = (): VNode => {
    const failure = whole ? !tooLarge && laidOut?.error : error;
    if (failure) return <Placeholder icon="error">{failure}</Placeholder>;
    if (!whole || !shown) return <Placeholder>Reading the code…</Placeholder>;
    if (whole.nodes.length === 0)
      return <Placeholder icon="map">No code or application that sends or listens has been found yet.</Placeholder>;
    if (shown.nodes.length === 0) return <Placeholder icon="search">Nothing on the map passes the filter.</Placeholder>;
    if (tooLarge)
      return <Placeholder icon="filter">This is too much for one picture. Type a part of a name.</Placeholder>;
    if (!laidOut?.layout) return <Placeholder>Laying out…</Placeholder>;
    return (
      <Picture
        {...{ text, selectedId, pending }}
        map={whole}
        layout={laidOut.layout}
        view={laidOut.view}
        onSelect={(id) => update({ selectedId: id })}
        onOpen={showAround}
        onEscape={() => update(centre ? { around: undefined } : { selectedId: undefined })}
      />
    );
  };

  const problem = connections && (connection ? connection.problem : 'This connection has been removed.');
  return (
    <main class="page">
      <header class="bar heading map-heading">
        <Icon name="map" />
        <h1>System Map</h1>
        <FilterBox
          label="Filter"
          icon="filter"
          placeholder="Application or destination"
          text={typed}
          onEdit={setTyped}
          onApply={(applied) => update({ text: applied })}
        />
        <Select
          label="Show"
          value={status ?? 'all'}
          choices={STATUS_CHOICES}
          onChange={(value) => update({ status: value === 'all' ? undefined : value })}
        />
        <Button
          label="Test Code"
          title="Also show what test code sends and listens to"
          look="quiet"
          icon="beaker"
          pressed={includeTests}
          onClick={() => update({ includeTests: !includeTests })}
        />
        <Button
          label="Copy as Mermaid"
          look="quiet"
          icon="copy"
          whyNot={shown?.nodes.length ? undefined : 'There is nothing to copy.'}
          onClick={copy}
        />
        <span class="muted ellipsis heading-facts" role="status" aria-label="Summary">
          {shown && describeSize(shown, whole)}
        </span>
      </header>
      {problem && (
        <Notice level="info">
          <div class="bar-group">
            The map shows only the code, without traffic. {visible(problem)}
            {connection && <ConnectButton connection={connection} />}
          </div>
        </Notice>
      )}
      {answer && error && <Notice level="warning">{visible(error)}</Notice>}
      {!problem && !!answer?.notes.length && <Notice level="info">{visible(answer.notes.join(' '))}</Notice>}
      {centre && (
        <div class="bar map-around">
          <span class="ellipsis">
            Neighbours of <strong>{visible(centre.name)}</strong>
          </span>
          <Button label="Show All" look="quiet" icon="close" onClick={() => update({ around: undefined })} />
        </div>
      )}
      <div class="map-parts">
        {content()}
        {selected && (
          <NodeDetail
            map={whole!}
            node={selected}
            isCentre={selected === centre}
            onGoTo={goTo}
            onShowAround={() => showAround(selected.id)}
            onClose={() => update({ selectedId: undefined })}
          />
        )}
      </div>
      <TaskLine />
    </main>
  );
}

/** `2 applications, 5 of 200 destinations`. */
function describeSize(shown: SystemMap, whole = shown): string {
  const part = (noun: string): string => {
    const [count, all] = [shown, whole].map(
      ({ nodes }) => nodes.filter(({ kind }) => (kind === 'application') === (noun === 'application')).length,
    );
    return `${count === all ? '' : `${formatNumber(count!)} of `}${counted(all!, noun)}`;
  };
  return `${part('application')}, ${part('destination')}`;
}

mount(MapPage);
