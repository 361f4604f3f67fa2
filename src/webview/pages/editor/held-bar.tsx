import type { VNode } from 'preact';
import { Button } from '../shared/controls';

/** Takes the place of the send bar when the message is held at a breakpoint. */
export function HeldBar({ onApply }: { onApply(release: boolean): void }): VNode {
  return (
    <div class="bar">
      <Button
        label="Apply and Release"
        title="Deliver it as it is here (Ctrl+Enter)"
        look="primary"
        icon="debug-continue"
        onClick={() => onApply(true)}
      />
      <Button label="Apply" title="Change it, and keep it held" onClick={() => onApply(false)} />
      <span class="muted">It keeps its id, its destination and its delivery mode.</span>
    </div>
  );
}
