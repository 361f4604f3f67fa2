import type { VNode } from 'preact';
import { counted, formatNumber } from '../../../jms/wording';
import type { RetryPreview } from '../../protocol/dead-letters';
import { visible } from '../../protocol/visible-text';
import { classes, Notice } from '../shared/controls';
import type { Answer } from '../shared/host';

interface PreviewProps {
  answer: Answer<RetryPreview>;
  patched: boolean;
  onOpen(key: string): void;
}

/** What a retry of the selected group would do. */
export function Preview({ answer: { value, error, pending }, patched, onOpen }: PreviewProps): VNode | null {
  if (error) return <Notice level="warning">{error}</Notice>;
  if (!value) return null;
  const { count, retriable, changed, targets, leftAlone, samples } = value;
  if (count === 0) return <p class="bar muted">No message is left in the selected group. Select another.</p>;
  return (
    <div class={classes('preview', pending && 'outdated')} role="region" aria-label="Preview" aria-busy={pending}>
      <div class="bar">
        <h2>Preview</h2>
        {patched && (
          <span class="muted">
            The patch changes {formatNumber(changed)} of {counted(count)}.
          </span>
        )}
      </div>
      <ul class="targets">
        {targets.map((target) => (
          <li key={target}>{visible(target)}</li>
        ))}
      </ul>
      {leftAlone.length > 0 && (
        <Notice level="warning">
          {counted(count - retriable)} will be left alone.
          {leftAlone.map((reason) => (
            <div key={reason}>{visible(reason)}</div>
          ))}
        </Notice>
      )}
      {samples.map(({ key, id, body, changes }) => (
        <button
          key={key}
          class="sample"
          title={changes.length > 0 ? 'Compare before and after' : 'Open the body'}
          onClick={() => onOpen(key)}
        >
          <div class="muted ellipsis sample-id">{id}</div>
          {changes.map(({ name, before, after }, index) => (
            <div key={index} class="code change">
              {visible(name)}: {before === undefined ? <i>absent</i> : <del>{visible(before)}</del>} →{' '}
              {after === undefined ? <i>removed</i> : <ins>{visible(after)}</ins>}
            </div>
          ))}
          <div class="code ellipsis">{visible(body.replace(/\s*\n\s*/g, ' '))}</div>
        </button>
      ))}
      {retriable > samples.length && <p class="bar muted">And {formatNumber(retriable - samples.length)} more.</p>}
    </div>
  );
}
