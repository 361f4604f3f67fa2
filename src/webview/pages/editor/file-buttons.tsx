import type { VNode } from 'preact';
import type { EditorState } from '../../protocol/requests';
import { Button } from '../shared/controls';
import { request } from '../shared/host';
import { useTask } from '../shared/task';

export function FileButtons({ state, onSave }: { state: EditorState; onSave(asNew: boolean): void }): VNode {
  const task = useTask();
  const { connectionId, file } = state;
  const open = (): void => task.run('Choosing a file…', () => request('openFile', { connectionId }));
  return (
    <div class="bar-group file-buttons">
      <Button label="Open Message File…" look="icon" icon="folder-opened" onClick={open} />
      {file && <Button label={`Save ${file.name}`} look="icon" icon="save" onClick={() => onSave(false)} />}
      <Button label="Save as Message File…" look="icon" icon="save-as" onClick={() => onSave(true)} />
    </div>
  );
}
