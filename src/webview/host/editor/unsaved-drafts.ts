import type * as vscode from 'vscode';
import type { EditorState } from '../../protocol/requests';
import { throttle } from '../throttle';

export interface UnsavedDraft {
  id: string;
  state: EditorState;
  changedAt: number;
}

const KEY = 'jms.unsavedDrafts';
/** How many closed drafts are kept. Drafts of open tabs do not count. */
const KEPT_CLOSED_DRAFTS = 20;
const WRITE_INTERVAL_MS = 1000;

/** Whether the draft holds edits that are in no file. */
export function isUnsaved({ file, draft, edited }: EditorState): boolean {
  return file ? file.saved !== JSON.stringify(draft) : Boolean(edited);
}

/**
 * Keeps unsaved drafts in the workspace's storage, from their first edit on. VS Code lets no webview refuse to close,
 * and does not even report the closing of a tab that has not been shown since the window was loaded.
 */
export class UnsavedDrafts implements vscode.Disposable {
  /** The most recently changed draft comes first. */
  private drafts: UnsavedDraft[];
  private readonly openIds = new Set<string>();
  private readonly writing = throttle(() => void this.write(), WRITE_INTERVAL_MS);

  /** `onDiscard` is given each closed draft that is dropped for good. */
  constructor(
    private readonly storage: vscode.Memento,
    private readonly onDiscard: (state: EditorState) => void,
  ) {
    this.drafts = storage.get<UnsavedDraft[]>(KEY, []);
  }

  /** The drafts that no tab is known to show. */
  closed(): UnsavedDraft[] {
    return this.drafts.filter(({ id }) => !this.openIds.has(id));
  }

  /** Whether a draft was made from this kept message, and so still needs its bytes. */
  needs(keptId: string | undefined): boolean {
    return keptId !== undefined && this.drafts.some(({ state }) => state.original?.keptId === keptId);
  }

  /** Records the state of an open tab. */
  update(id: string, state: EditorState): void {
    this.openIds.add(id);
    this.remove(id);
    if (isUnsaved(state)) this.drafts.unshift({ id, state, changedAt: Date.now() });
    this.writing.call();
  }

  async close(id: string): Promise<void> {
    this.openIds.delete(id);
    const closing = this.drafts.find((draft) => draft.id === id);
    if (!closing) return;
    this.remove(id);
    this.drafts.unshift(closing);
    for (const oldest of this.closed().slice(KEPT_CLOSED_DRAFTS)) this.discard(oldest.id);
    await this.write();
  }

  discard(id: string): void {
    const discarded = this.drafts.find((draft) => draft.id === id);
    this.remove(id);
    this.writing.call();
    if (discarded) this.onDiscard(discarded.state);
  }

  async write(): Promise<void> {
    await this.storage.update(KEY, this.drafts);
  }

  dispose(): void {
    this.writing.dispose();
  }

  private remove(id: string): void {
    this.drafts = this.drafts.filter((draft) => draft.id !== id);
  }
}
