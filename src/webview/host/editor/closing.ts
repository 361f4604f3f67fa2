import type { EditorState } from '../../protocol/requests';
import type { Services } from '../services';
import { isUnsaved } from './unsaved-drafts';

/**
 * Runs once an editor's tab has closed. A tab that was marked unsaved gets the question that VS Code asks before it
 * closes a text file, and Cancel opens it again. `save` resolves to false if it did not save.
 */
export async function afterClose(
  draftId: string,
  state: EditorState,
  { drafts, prompts, reopenEditor }: Services,
  save: () => Promise<boolean>,
): Promise<void> {
  void drafts.close(draftId);
  if (!isUnsaved(state)) return;
  if (!state.file) return prompts.showStatus('Kept the draft. "JMS: Reopen Closed Draft" brings it back.');

  const answer = await prompts.askToSave(state.file.name);
  let isSettled = answer === 'discard';
  try {
    isSettled ||= answer === 'save' && (await save());
  } finally {
    if (isSettled) drafts.discard(draftId);
    else reopenEditor(draftId, state);
  }
}
