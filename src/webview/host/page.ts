import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { messageOf } from '../../jms/errors';
import type { Params, RequestName, Result, ToHost, ToPage } from '../protocol/channel';
import type { Events, PageName, PageStates } from '../protocol/requests';

/** `signal` aborts when the page cancels the request, reloads or closes. */
type Handler<Name extends RequestName> = (
  params: Params<Name>,
  signal: AbortSignal,
) => Result<Name> | Promise<Result<Name>>;
export type Handlers<Group> = { [Name in keyof Group & RequestName]: Handler<Name> };

/** One webview panel: its document, its end of the channel, and what must be disposed with it. */
export class Page implements vscode.Disposable {
  private readonly handlers = new Map<string, (params: never, signal: AbortSignal) => unknown>();
  private readonly running = new Map<number, AbortController>();
  private readonly ready = new vscode.EventEmitter<void>();
  private readonly closed = new vscode.EventEmitter<void>();
  private readonly owned: vscode.Disposable[] = [this.ready, this.closed];
  private disposed = false;
  private lastProgress = 0;

  /** Fires each time the page loads. A newly loaded page has missed all earlier events. */
  readonly onReady = this.ready.event;
  /** Fires when the tab is closed, but not when the window is. */
  readonly onDidClose = this.closed.event;

  get isOpen(): boolean {
    return !this.disposed;
  }

  constructor(readonly panel: vscode.WebviewPanel) {
    this.own(
      panel.webview.onDidReceiveMessage((message: ToHost) => this.receive(message)),
      panel.onDidDispose(() => {
        this.closed.fire();
        this.dispose();
      }),
    );
  }

  /** Loads the page of this name. `state` is what the page starts from until it has saved a state of its own. */
  load<Name extends PageName>(extensionUri: vscode.Uri, name: Name, state: PageStates[Name]): void {
    const { webview } = this.panel;
    const folder = vscode.Uri.joinPath(extensionUri, 'dist', 'pages');
    const url = (file: string) => escape(webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString());
    const nonce = randomUUID();
    const policy = [
      "default-src 'none'",
      "base-uri 'none'",
      "form-action 'none'",
      `script-src 'nonce-${nonce}'`,
      `style-src 'nonce-${nonce}'`,
      `font-src ${webview.cspSource}`,
    ];
    this.panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.svg');
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    // The toolkit reads csp-nonce for the styles it adds.
    webview.html = `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
          <meta property="csp-nonce" content="${nonce}">
          <link rel="stylesheet" nonce="${nonce}" href="${url(`${name}.css`)}">
        </head>
        <body data-page="${name}">
          <div id="root" data-state="${escape(JSON.stringify(state))}"></div>
          <script nonce="${nonce}" src="${url('pages.js')}"></script>
        </body>
      </html>`;
  }

  handle<Group>(handlers: Handlers<Group>): void {
    for (const name of Object.keys(handlers) as (keyof Handlers<Group>)[]) this.handlers.set(name, handlers[name]);
  }

  emit<Name extends keyof Events>(name: Name, data: Events[Name]): void {
    this.post({ kind: 'event', name, data });
  }

  /** Reports the progress of the running request. It may be called at any rate. */
  progress(text: string): void {
    if (performance.now() - this.lastProgress < 100) return;
    this.lastProgress = performance.now();
    this.emit('progress', { text });
  }

  setTitle(title: string): void {
    if (!this.disposed) this.panel.title = title;
  }

  own(...disposables: vscode.Disposable[]): void {
    this.owned.push(...disposables);
  }

  /** Leaves the tab open, so that VS Code restores it after a reload. */
  dispose(): void {
    this.disposed = true;
    this.cancelAll();
    for (const disposable of this.owned.splice(0)) disposable.dispose();
  }

  private receive(message: ToHost): void {
    if (message.kind === 'request') return void this.answer(message.id, message.name, message.params);
    if (message.kind === 'cancel') return this.running.get(message.id)?.abort();
    this.cancelAll();
    this.ready.fire();
  }

  private async answer(id: number, name: RequestName, params: unknown): Promise<void> {
    const controller = new AbortController();
    this.running.set(id, controller);
    let reply: ToPage;
    try {
      const handler = this.handlers.get(name);
      if (!handler) throw new Error(`This page cannot ask for ${name}.`);
      reply = { kind: 'reply', id, result: await handler(params as never, controller.signal) };
    } catch (error) {
      // Any other error is shown, even after a cancel: it may say that the outcome is in doubt.
      const cancelled = controller.signal.aborted && error instanceof Error && error.name === 'AbortError';
      reply = cancelled ? { kind: 'cancelled', id } : { kind: 'failure', id, message: messageOf(error) };
    }
    // After a reload the id may belong to a newer request.
    if (this.running.get(id) !== controller) return;
    this.running.delete(id);
    this.post(reply);
  }

  private cancelAll(): void {
    for (const controller of this.running.values()) controller.abort();
    this.running.clear();
  }

  private post(message: ToPage): void {
    if (!this.disposed) void this.panel.webview.postMessage(message);
  }
}

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}
