import { Fragment, type VNode } from 'preact';
import { counted, formatNumber } from '../../../jms/wording';
import { type BrowserOffers, type BulkAction, isFiltered, type ListStatus } from '../../protocol/listing';
import { Button } from '../shared/controls';
import { request } from '../shared/host';
import { Spinner } from '../shared/toolkit';

const ACTIONS: { action: BulkAction; label: string; icon: string; title: string }[] = [
  { action: 'retry', label: 'Retry', icon: 'redo', title: 'Move each back to the destination it came from' },
  { action: 'resend', label: 'Resend', icon: 'redo', title: 'Send each to its destination again' },
  { action: 'copy', label: 'Copy To…', icon: 'copy', title: 'Copy to a destination on any connection' },
  { action: 'move', label: 'Move To…', icon: 'arrow-right', title: 'Move to a destination on any connection' },
  { action: 'export', label: 'Export…', icon: 'export', title: 'Save as a message file' },
  { action: 'delete', label: 'Delete', icon: 'trash', title: 'Delete (Del)' },
];

interface ListBarProps {
  list: ListStatus;
  /** Set when the rows do not match the selector and search in the boxes: the reason shown on the disabled actions. */
  whyOutdated: string | undefined;
  selected: number;
  actions: BrowserOffers['actions'];
  onAction(action: BulkAction): void;
  onCompare: (() => void) | undefined;
  onSelectAll(): void;
}

/** How many messages there are, and what can be done with those selected. */
export function ListBar({
  list,
  whyOutdated,
  selected,
  actions,
  onAction,
  onCompare,
  onSelectAll,
}: ListBarProps): VNode {
  const { live, scanning, stale } = list;
  return (
    <div class="bar list-bar">
      {live && (
        <Fragment>
          <Button
            label={live.paused ? 'Resume' : 'Pause'}
            look="quiet"
            icon={live.paused ? 'play' : 'debug-pause'}
            onClick={() => void request('pauseLive', { paused: !live.paused })}
          />
          <Button label="Clear" look="icon" icon="clear-all" onClick={() => void request('clearLive', {})} />
        </Fragment>
      )}
      {scanning !== undefined && <Spinner />}
      <span class="muted" role="status" aria-live="off" aria-label="Count">
        {[...(whyOutdated ? [whyOutdated] : countsOf(list)), selected > 0 && `${formatNumber(selected)} selected`]
          .filter(Boolean)
          .join(' · ')}
      </span>
      {Boolean(scanning) && (
        <Button label="Stop" look="quiet" icon="debug-stop" onClick={() => void request('stopScan', {})} />
      )}
      {stale && (
        <Button label="Changed: Refresh" look="quiet" icon="refresh" onClick={() => void request('refresh', {})} />
      )}
      <span class="spacer" />
      {selected < list.rows && (
        <Button
          label="Select All"
          look={selected ? 'icon' : 'quiet'}
          icon="check-all"
          whyNot={whyOutdated}
          onClick={onSelectAll}
        />
      )}
      {onCompare && <Button label="Compare" look="quiet" icon="diff" onClick={onCompare} />}
      {selected > 0 &&
        ACTIONS.filter(({ action }) => action in actions).map(({ action, ...face }) => (
          <Button
            key={action}
            {...face}
            look="quiet"
            whyNot={whyOutdated ?? actions[action]}
            onClick={() => onAction(action)}
          />
        ))}
    </div>
  );
}

function countsOf({ query, rows, total, scanning, incomplete, live, problem }: ListStatus): (string | false)[] {
  const filtered = isFiltered(query);
  if (live) {
    return [
      counted(rows),
      live.paused && `paused, ${formatNumber(live.waiting)} waiting`,
      live.dropped > 0 && `${formatNumber(live.dropped)} dropped (keeps the latest ${formatNumber(live.capacity)})`,
    ];
  }
  if (problem) return [];
  const ofTotal = total === undefined ? '' : ` of ${formatNumber(total)}`;
  if (scanning !== undefined) {
    return [
      filtered && `${formatNumber(rows)} found`,
      scanning > 0 ? `looked at ${formatNumber(scanning)}${ofTotal}…` : 'loading…',
    ];
  }
  if (filtered && incomplete) return [`${formatNumber(rows)} found in the part that was searched`];
  if (filtered) return [`${formatNumber(rows)}${ofTotal} ${rows === 1 ? 'matches' : 'match'}`];
  return [incomplete && total !== undefined ? `${formatNumber(rows)} of ${counted(total)}` : counted(rows)];
}
