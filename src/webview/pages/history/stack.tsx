import './stack.css';
import type { VNode } from 'preact';
import { type ExceptionChain, stackLines } from '../../../jms/listeners';
import { StackTrace } from '../message/stack-trace';

/** A listener's exception and its causes, folded unless `open`. */
export function Stack({ exception, open }: { exception: ExceptionChain; open: boolean }): VNode {
  return (
    <details class="stack" open={open}>
      <summary>Stack trace</summary>
      <StackTrace text={stackLines(exception, Infinity).join('\n')} />
    </details>
  );
}
