import './stack-trace.css';
import type { VNode } from 'preact';
import { splitAtFrames } from '../../../jms/stack-trace';
import { readable } from '../../protocol/visible-text';
import { request } from '../shared/host';

/** A Java stack trace whose frames open their source. For any page whose host calls `handleMessages`. */
export function StackTrace({ text }: { text: string }): VNode {
  return (
    <div class="stack-trace code" role="group" aria-label="Stack trace" tabIndex={0}>
      {splitAtFrames(text).map(({ text: part, frame }) =>
        frame ? (
          <button
            title={`Open ${frame.file} at line ${frame.line}`}
            onClick={() => void request('openStackFrame', frame)}
          >
            {readable(part)}
          </button>
        ) : (
          readable(part)
        ),
      )}
    </div>
  );
}
