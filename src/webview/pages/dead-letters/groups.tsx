import type { VNode } from 'preact';
import type { GroupBy } from '../../../jms/grouping';
import { counted, formatNumber } from '../../../jms/wording';
import { visible } from '../../protocol/visible-text';
import { Button, type Choice, classes, Notice, Tabs } from '../shared/controls';
import { useAnswer } from '../shared/host';
import { TextBox } from '../shared/text-box';
import { NAME_HINTS, type PaneProps, TYPING_MS } from './shared';

const KINDS: Choice<GroupBy['kind']>[] = [
  { value: 'cause', label: 'Cause', title: 'Causes that differ only in ids and numbers are one group' },
  { value: 'origin', label: 'Origin' },
  { value: 'property', label: 'Property' },
  { value: 'field', label: 'Body Field', title: 'A field of a JSON body, or an entry of a map' },
];

export function Groups({ state, update, reading }: PaneProps): VNode {
  const { groupBy: by, within, selected } = state;
  const params = { version: reading.version, within, by };
  const { value, error, pending } = useAnswer(
    'groupDeadLetters',
    params,
    [JSON.stringify(params)],
    'name' in by ? TYPING_MS : 0,
  );
  const regroup = (groupBy: GroupBy): void => update({ groupBy, selected: null });
  const goInto = (group: string): void =>
    update({
      within: [...within, { by, value: group }],
      groupBy: { kind: by.kind === 'origin' ? 'cause' : 'origin' },
      selected: null,
    });
  const leave = (index: number): void =>
    update({ within: within.slice(0, index), groupBy: within[index]!.by, selected: null });

  const row = (group: string | null, label: string, count: number, example?: string): VNode => (
    <div key={JSON.stringify(group)} class={classes('group', group === selected && 'selected')}>
      <button aria-pressed={group === selected} onClick={() => update({ selected: group })}>
        <span class="group-count">{formatNumber(count)}</span>
        <span class="group-label">
          {visible(label)}
          {example && <span class="muted">For example: {visible(example)}</span>}
          {group !== null && <meter value={count} max={value!.count} aria-hidden="true" />}
        </span>
      </button>
      {group !== null && (
        <Button label="Group These Further" look="icon" icon="chevron-right" onClick={() => goInto(group)} />
      )}
    </div>
  );

  return (
    <section class="pane" aria-label="Groups">
      {within.map((filter, index) => (
        <div key={index} class="bar within">
          <Button label="Leave This Group" look="icon" icon="arrow-left" onClick={() => leave(index)} />
          <span class="ellipsis" title={filter.value}>
            <span class="muted">Only {'name' in filter.by ? filter.by.name : filter.by.kind}: </span>
            {visible(filter.value)}
          </span>
        </div>
      ))}
      <div class="bar">
        <h2>Group by</h2>
        <Tabs
          label="Group by"
          value={by.kind}
          choices={KINDS}
          onChange={(kind) => regroup(kind === 'property' || kind === 'field' ? { kind, name: '' } : { kind })}
        />
        {'name' in by && (
          <TextBox
            code
            label="Name to group by"
            value={by.name}
            list={`${by.kind}-names`}
            placeholder={NAME_HINTS[by.kind]}
            onChange={(name) => regroup({ ...by, name })}
          />
        )}
      </div>
      {error && <Notice level="info">{error}</Notice>}
      {value && (
        <div class="groups" inert={pending}>
          {row(null, 'All', value.count)}
          {value.groups.map((group) => row(group.value, group.label, group.count, group.example))}
          {value.more > 0 && <p class="bar muted">And {counted(value.more, 'more group')}, none larger.</p>}
        </div>
      )}
    </section>
  );
}
