import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Connections } from '../../bridge/connection';
import type { MessageSource } from '../../jms/browsing';
import { formatDestination, sameDestination } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import type { Sessions } from '../../operations/sessions';
import { asFirstSent } from '../../operations/transfers';
import type { ExperimentState, TimelineState } from '../protocol/debugger';
import { emptyDraft } from '../protocol/draft';
import type { BrowserView } from '../protocol/listing';
import type { EditorState, PageName, PageStates, ViewerState } from '../protocol/requests';
import { hostBrowser } from './browser/browser';
import { hostExperiment } from './debugger/experiment';
import { handleHeld } from './debugger/held';
import { hostTimeline } from './debugger/timeline';
import { draftOfMessage } from './editor/draft-of';
import { hostEditor } from './editor/editor';
import { askForFile, openMessageFile } from './editor/message-file';
import { type UnsavedDraft, UnsavedDrafts } from './editor/unsaved-drafts';
import { mapPage } from './map/map';
import { MessageDocuments } from './message/documents';
import { type Keeper, MessageLoader } from './message/loader';
import { handleMessages } from './message/requests';
import { Page } from './page';
import type { EditorTarget, Prompts, Services } from './services';
import { handleSessions } from './sessions';
import { reportConnections } from './status';
import { flowPage } from './debugger/flow';
import { deadLetterPage } from './dead-letters/dead-letters';
import type { PageKind } from './page-kind';

const KINDS: { [Name in PageName]: PageKind<PageStates[Name]> } = {
  editor: {
    identity: ({ file, heldId, original }) =>
      heldId ? `held ${heldId} ${original?.id}` : file && JSON.stringify([file.uri, file.index, file.written]),
    keptId: ({ original }) => original?.keptId,
    host(page, services, state) {
      hostEditor(page, services, state);
      if (state.heldId) handleHeld(page, services, state);
    },
  },
  browser: {
    identity: ({ connectionId, source }) => JSON.stringify([connectionId, source]),
    keptId: () => undefined,
    host: hostBrowser,
  },
  viewer: {
    identity: ({ sessionId }) => viewerIdentity(sessionId),
    keptId: ({ message }) => message.id,
    host: handleMessages,
  },
  timeline: { identity: ({ connectionId }) => `timeline ${connectionId}`, keptId: () => undefined, host: hostTimeline },
  experiment: { identity: () => 'experiment', keptId: () => undefined, host: hostExperiment },
  'dead-letters': deadLetterPage,
  flow: flowPage,
  map: mapPage,
};

const viewerIdentity = (sessionId: string | null): string | undefined =>
  sessionId ? `viewer ${sessionId}` : undefined;

/** Opens the pages, and restores them after a reload of the window. */
export class Panels implements vscode.Disposable {
  private readonly open = new Map<Page, { identity: string | undefined; keeper: Keeper }>();
  private readonly services: Services;
  private clearingUp: Promise<unknown> = Promise.resolve();
  private readonly extensionUri: vscode.Uri;

  constructor(parts: {
    context: vscode.ExtensionContext;
    connections: Connections;
    sessions: Sessions;
    prompts: Prompts;
    code: Services['code'];
  }) {
    const { context, connections, sessions, prompts, code } = parts;
    const folder = vscode.Uri.joinPath(context.storageUri ?? context.globalStorageUri, 'open-messages');
    const messages = new MessageLoader(connections, folder.fsPath);
    const documents = new MessageDocuments(messages);
    const drafts: UnsavedDrafts = new UnsavedDrafts(context.workspaceState, ({ original }) => {
      if (!drafts.needs(original?.keptId)) messages.keeper({ current: original?.keptId }).release();
    });
    this.extensionUri = context.extensionUri;
    this.services = {
      connections,
      sessions,
      prompts,
      code,
      messages,
      documents,
      drafts,
      cliPath: context.asAbsolutePath('dist/cli.js'),
      finishBeforeExit: (work) => (this.clearingUp = Promise.allSettled([this.clearingUp, work])),
      openTimeline: (state) => this.openTimeline(state),
      openEditor: (target) => this.openEditor(target),
      reopenEditor: (draftId, state) => this.reopenEditor(draftId, state),
      openFile: (target) => this.openFile(target),
    };
  }

  openEditor({ connectionId, destination, sessionId, message, draft, opened }: EditorTarget): void {
    const keeper = this.services.messages.keeper();
    const state: EditorState = {
      connectionId,
      sessionId: sessionId === undefined ? this.latestTransaction(connectionId) : sessionId,
      draft: draft ?? emptyDraft(destination ? formatDestination(destination) : ''),
      draftId: randomUUID(),
      ...opened,
    };
    if (message) {
      const original = { ...asFirstSent(message), ...(destination && { destination }) };
      state.draft = draftOfMessage(original);
      state.original = { keptId: keeper.keep(original), id: formatMessageId(message.id) };
    }
    if (!this.reveal(KINDS.editor.identity(state)))
      this.create('editor', opened?.file.name ?? 'Send Message', state, keeper);
  }

  closedDrafts(): UnsavedDraft[] {
    return this.services.drafts.closed();
  }

  /** Opens a draft whose tab was closed, as it then was. */
  reopenEditor(draftId: string, closed: EditorState): void {
    const { messages, drafts } = this.services;
    // A tab that has not been shown since a reload may still have the old id, and the two must not overwrite each other.
    const state = { ...closed, draftId: randomUUID() };
    this.create(
      'editor',
      state.file?.name ?? 'Send Message',
      state,
      messages.keeper({ current: state.original?.keptId }),
    );
    drafts.discard(draftId);
  }

  /** Opens one message of a message file in the editor, asking for what is not given. */
  async openFile(target: { connectionId: string; uri?: vscode.Uri; index?: number }): Promise<void> {
    const uri = target.uri ?? (await askForFile());
    const opened = uri && (await openMessageFile(uri, target.index, this.services.prompts));
    if (opened) this.openEditor({ connectionId: target.connectionId, opened });
  }

  openBrowser(target: { connectionId: string; source: MessageSource; view?: BrowserView }): void {
    const { connectionId, source, view } = target;
    const query = { view: view ?? 'stored', selector: '', search: '' };
    const state = { connectionId, source, query, sessionId: this.latestTransaction(connectionId) };
    const [page] = this.reveal(KINDS.browser.identity(state)) ?? [];
    if (!page) this.create('browser', 'Messages', state, this.services.messages.keeper({ onDisk: false }));
    else if (view) page.emit('showView', view);
  }

  /** With a session, the viewer offers that session's steps, and its messages share one tab. */
  openViewer(target: { connectionId: string; message: Message; sessionId?: string }): void {
    const { connectionId, message, sessionId = null } = target;
    const [page, keeper = this.services.messages.keeper()] = this.reveal(viewerIdentity(sessionId)) ?? [];
    const consumers = this.services.sessions.get(sessionId ?? '')?.consumers;
    const next = consumers?.findLast(({ destination }) => sameDestination(destination, message.destination));
    const state: ViewerState = { message: { kind: 'kept', connectionId, id: keeper.keep(message) }, sessionId, next };
    const title = `Message in ${message.destination.name}`;
    if (!page) return this.create('viewer', title, state, keeper);
    page.setTitle(title);
    page.emit('showMessage', state);
  }

  /** Edits a message that is held at a breakpoint. */
  openHeld({ connectionId, heldId, message }: { connectionId: string; heldId: string; message: Message }): void {
    const keeper = this.services.messages.keeper();
    const original = { keptId: keeper.keep(message), id: formatMessageId(message.id) };
    const state: EditorState = { connectionId, sessionId: null, draft: draftOfMessage(message), original, heldId };
    if (this.reveal(KINDS.editor.identity(state))) keeper.release();
    else this.create('editor', `Held in ${message.destination.name}`, state, keeper);
  }

  openTimeline(state: TimelineState): void {
    this.show('timeline', 'Timeline', state)?.emit('showInTimeline', state);
  }

  openExperiment(state: ExperimentState): void {
    this.show('experiment', `Experiment ${state.number}`, state)?.emit('showExperiment', state);
  }

  /** Opens a page. If a tab with its identity is open already, shows and returns that instead. */
  show<Name extends PageName>(name: Name, title: string, state: PageStates[Name]): Page | undefined {
    const [page] = this.reveal(KINDS[name].identity(state)) ?? [];
    if (!page) this.create(name, title, state, this.services.messages.keeper());
    return page;
  }

  /** Ends what the pages have started, and waits for that. */
  async finish(): Promise<void> {
    for (const page of this.open.keys()) page.dispose();
    await Promise.allSettled([this.clearingUp, this.services.drafts.write()]);
  }

  /** For a tab that VS Code brings back after a reload. */
  restore<Name extends PageName>(name: Name, panel: vscode.WebviewPanel, state: PageStates[Name] | undefined): void {
    // A page that never got to load has saved nothing.
    if (!state) panel.dispose();
    else this.attach(name, panel, state, this.services.messages.keeper({ current: KINDS[name].keptId(state) }));
  }

  dispose(): void {
    for (const disposable of [...this.open.keys(), this.services.documents, this.services.drafts]) disposable.dispose();
  }

  private latestTransaction(connectionId: string): string | null {
    return this.services.sessions.all(connectionId).findLast(({ mode }) => mode === 'transacted')?.id ?? null;
  }

  private reveal(identity: string | undefined): [Page, Keeper] | undefined {
    for (const [page, entry] of this.open) {
      if (identity === undefined || entry.identity !== identity) continue;
      page.panel.reveal();
      return [page, entry.keeper];
    }
    return undefined;
  }

  private create<Name extends PageName>(name: Name, title: string, state: PageStates[Name], keeper: Keeper): void {
    // A hidden page keeps its selection, its scroll position and its undo history.
    const options = { retainContextWhenHidden: true };
    const panel = vscode.window.createWebviewPanel(`jms.${name}`, title, vscode.ViewColumn.Active, options);
    this.attach(name, panel, state, keeper);
  }

  private attach<Name extends PageName>(
    name: Name,
    panel: vscode.WebviewPanel,
    state: PageStates[Name],
    keeper: Keeper,
  ): void {
    const page = new Page(panel);
    this.open.set(page, { identity: KINDS[name].identity(state), keeper });
    panel.onDidDispose(() => {
      this.open.delete(page);
      if (!this.services.drafts.needs(KINDS[name].keptId(state))) keeper.release();
    });
    reportConnections(page, this.services);
    handleSessions(page, this.services, keeper);
    KINDS[name].host(page, this.services, state);
    page.load(this.extensionUri, name, state);
  }
}
