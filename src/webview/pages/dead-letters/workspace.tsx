import type { VNode } from 'preact';
import { counted } from '../../../jms/wording';
import type { RetryChoice } from '../../protocol/dead-letters';
import { Button, TaskLine } from '../shared/controls';
import { request, useAnswer } from '../shared/host';
import { useTask } from '../shared/task';
import { TextBox } from '../shared/text-box';
import { Groups } from './groups';
import { Patches } from './patches';
import { Preview } from './preview';
import { BUSY, type PaneProps, TYPING_MS } from './shared';

/** The groups, and the patch, preview and retry of the selected one. */
export function Workspace(props: PaneProps): VNode {
  const { state, update, reading } = props;
  const { groupBy, within, selected } = state;
  const task = useTask();
  const running = task.progress !== undefined;
  const choice: RetryChoice = {
    version: reading.version,
    filters: selected === null ? within : [...within, { by: groupBy, value: selected }],
    patches: state.patches,
  };
  const preview = useAnswer('previewRetry', choice, [JSON.stringify(choice)], TYPING_MS);
  const retriable = preview.value?.retriable ?? 0;

  const typedRate = state.rate.trim();
  const rate = typedRate === '' ? undefined : Number(typedRate);
  const isRate = rate === undefined || (/^\d*\.?\d+$/.test(typedRate) && rate >= 0.001);
  const whyNot =
    (running && BUSY) ||
    (preview.pending && 'The preview is being updated…') ||
    preview.error ||
    (retriable === 0 && 'None of these messages can be retried.') ||
    (!isRate && 'The rate is a number above 0, such as 20 or 0.5. Leave it empty for no limit.') ||
    undefined;
  const retry = (): void =>
    task.run('Waiting for your answer…', (signal) => request('retryDeadLetters', { ...choice, rate }, signal));

  return (
    <>
      <div class="panes" inert={running}>
        <Groups {...props} />
        <section class="pane" aria-label="Retry">
          <Patches {...props} />
          <Preview
            answer={preview}
            patched={state.patches.length > 0}
            onOpen={(key) => task.run('Opening…', () => request('openDeadLetter', { ...choice, key }))}
          />
        </section>
      </div>
      <footer class="footer">
        <TaskLine />
        <div class="bar">
          <Button
            label={`${preview.value?.changed ? 'Patch and Retry' : 'Retry'} ${counted(retriable)}…`}
            look="primary"
            icon="redo"
            whyNot={whyNot}
            onClick={retry}
          />
          <span class="muted">at most</span>
          <span class="rate">
            <TextBox
              label="Messages a second"
              value={state.rate}
              placeholder="no limit"
              readOnly={running}
              onChange={(text) => update({ rate: text })}
            />
          </span>
          <span class="muted">a second</span>
        </div>
      </footer>
      {(['property', 'field'] as const).map((kind) => (
        <datalist key={kind} id={`${kind}-names`}>
          {reading.suggestions.map((part) => part.kind === kind && <option key={part.name} value={part.name} />)}
        </datalist>
      ))}
    </>
  );
}
