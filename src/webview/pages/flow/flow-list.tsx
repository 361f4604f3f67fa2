import type { VNode } from 'preact';
import { formatTime } from '../../../jms/display';
import { describeFlow, describePlace, type FlowSummary } from '../../../jms/flows';
import { visible } from '../../protocol/visible-text';
import { Icon } from '../shared/controls';
import { TONE_ICONS } from './tones';

interface FlowListProps {
  flows: FlowSummary[];
  pickedId: string | undefined;
  onPick(id: string): void;
}

/** The flows that a text leads to. It is one stop for the Tab key, and the arrow keys move along it. */
export function FlowList({ flows, pickedId, onPick }: FlowListProps): VNode {
  const current = flows.find(({ id }) => id === pickedId) ?? flows[0];
  const onKeyDown = (event: KeyboardEvent): void => {
    const { previousElementSibling: above, nextElementSibling: below } = event.target as HTMLElement;
    const next = { ArrowUp: above, ArrowDown: below }[event.key] as HTMLElement | null | undefined;
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  };
  return (
    <div class="flow-list" role="listbox" aria-label="Flows" onKeyDown={onKeyDown}>
      {flows.map((flow) => (
        <button
          key={flow.id}
          role="option"
          class={`flow-${flow.tone}`}
          aria-selected={flow.id === pickedId}
          tabIndex={flow === current ? 0 : -1}
          onClick={() => onPick(flow.id)}
        >
          <span class="ellipsis">{visible(flow.preview || flow.id)}</span>
          <span class="muted ellipsis">
            {visible(`${formatTime(flow.startedAt).slice(11)} · ${describePlace({ ...flow, subscription: null })}`)}
          </span>
          <span class="flow-hop-line">
            <span class="flow-tone">
              <Icon name={TONE_ICONS[flow.tone]} />
            </span>
            <span class="ellipsis">{visible(describeFlow(flow))}</span>
          </span>
        </button>
      ))}
    </div>
  );
}
