import type { ComponentChildren, VNode } from 'preact';
import { followDrag } from '../shared/drag';

const USUAL_SHARE = 0.55;

interface SplitProps {
  /** The lower part's share of the height. */
  share: number | undefined;
  lower: ComponentChildren;
  children: ComponentChildren;
  onChange(share: number): void;
}

/** Two parts, one above the other, with a sash between them when there is a lower one. */
export function Split({ share = USUAL_SHARE, lower, children, onChange }: SplitProps): VNode {
  const change = (wanted: number): void => onChange(Math.min(Math.max(wanted, 0.15), 0.85));
  const onPointerDown = (event: PointerEvent): void => {
    const { bottom, height } = (event.currentTarget as HTMLElement).closest('.split')!.getBoundingClientRect();
    followDrag(event, ({ clientY }) => change((bottom - clientY) / height));
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => change(share + ({ ArrowUp: 0.05, ArrowDown: -0.05 }[key] ?? 0));
  return (
    <div class="split">
      {children}
      {lower && (
        <div class="split-lower" style={{ height: `${100 * share}%` }}>
          <div
            class="sash"
            role="separator"
            tabIndex={0}
            aria-label="Height of the message"
            aria-valuenow={Math.round(100 * share)}
            onPointerDown={onPointerDown}
            onKeyDown={onKeyDown}
          />
          {lower}
        </div>
      )}
    </div>
  );
}
