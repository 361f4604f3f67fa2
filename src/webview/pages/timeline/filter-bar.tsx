import type { VNode } from 'preact';
import { TIMELINE_KINDS, type TimelineFilter, type TimelineKind } from '../../../jms/debugging';
import { formatDestination } from '../../../jms/destination';
import { shortClientId } from '../../protocol/names';
import { visible } from '../../protocol/visible-text';
import { KIND_GROUPS, EVENT_STYLES } from '../history/kinds';
import { Icon } from '../shared/controls';
import { FilterBox, useFilterText } from '../shared/filter-box';

interface FilterBarProps {
  filter: TimelineFilter;
  onChange(changes: TimelineFilter): void;
}

export function FilterBar({ filter, onChange }: FilterBarProps): VNode {
  const { application, destination, clientId, transactionId, search = '' } = filter;
  const [typed, setTyped] = useFilterText(search);
  const narrowings: [keyof TimelineFilter, string | undefined][] = [
    ['application', application?.name],
    ['destination', destination && formatDestination(destination)],
    ['clientId', clientId && shortClientId(clientId)],
    ['transactionId', transactionId && 'one transaction'],
  ];
  return (
    <>
      {narrowings.map(
        ([key, text]) =>
          text && (
            <button
              key={key}
              class="badge narrowing"
              aria-label={`Remove the filter ${text}`}
              onClick={() => onChange({ [key]: undefined })}
            >
              <span class="ellipsis">{visible(text)}</span>
              <Icon name="close" />
            </button>
          ),
      )}
      <FilterBox
        label="Filter"
        icon="filter"
        placeholder="Application, destination or id"
        text={typed}
        onEdit={setTyped}
        onApply={(text) => onChange({ search: text.trim() ? text : undefined })}
      />
    </>
  );
}

/** The legend, whose entries switch their events off and on. */
export function KindToggles({ filter, onChange }: FilterBarProps): VNode {
  const shown: readonly TimelineKind[] = filter.kinds ?? TIMELINE_KINDS;
  const toggle = (kinds: TimelineKind[], on: boolean): void => {
    const next = TIMELINE_KINDS.filter((kind) => (kinds.includes(kind) ? on : shown.includes(kind)));
    onChange({ kinds: next.length === TIMELINE_KINDS.length ? undefined : next });
  };
  return (
    <div class="bar kinds" role="group" aria-label="Kinds of event">
      {KIND_GROUPS.map(({ label, kinds }) => {
        const on = shown.includes(kinds[0]);
        const { icon, tone } = EVENT_STYLES[kinds[0]];
        return (
          <button
            key={label}
            class={`kind tone-${tone}`}
            aria-pressed={on}
            title={`${on ? 'Hide' : 'Show'}: ${kinds.join(', ')}`}
            onClick={() => toggle(kinds, !on)}
          >
            <Icon name={icon} />
            {label}
          </button>
        );
      })}
    </div>
  );
}
