import * as vscode from 'vscode';
import { messageOf } from '../../jms/errors';
import { oneLine, plain } from '../../tree/text';

/** Buttons of a notification, by their titles. */
export type Actions = Record<string, () => unknown>;

const STATUS_MS = 8000;
const ONE_LINE = 55;

/** Shows all notifications, confirmations and progress, with users' text kept as plain text. */
export class Report implements vscode.Disposable {
  private channel: vscode.LogOutputChannel | undefined;
  private status: vscode.Disposable | undefined;

  get log(): vscode.LogOutputChannel {
    return (this.channel ??= vscode.window.createOutputChannel('JMS Workbench', { log: true }));
  }

  /** Runs `work` and shows any error to the user. All commands run inside this. */
  async catching<T>(work: () => T): Promise<Awaited<T> | undefined> {
    try {
      return await work();
    } catch (error) {
      if (isCancellation(error)) return undefined;
      this.log.error(error instanceof Error ? error : String(error));
      this.show(vscode.window.showErrorMessage, messageOf(error), {});
      return undefined;
    }
  }

  /** Shows a success for a few seconds in the status bar, when its result is visible anyway. */
  done(text: string): void {
    this.log.info(text);
    this.status?.dispose();
    this.status = vscode.window.setStatusBarMessage(`$(check) ${plain(oneLine(text))}`, STATUS_MS);
  }

  info(text: string, actions: Actions = {}): void {
    this.log.info(text);
    this.show(vscode.window.showInformationMessage, text, actions);
  }

  warn(text: string, actions: Actions = {}): void {
    this.log.warn(text);
    this.show(vscode.window.showWarningMessage, text, actions);
  }

  error(text: string, actions: Actions = {}): void {
    this.log.error(text);
    this.show(vscode.window.showErrorMessage, text, actions);
  }

  /** A modal question. */
  async ask(question: string, action: string, detail?: string): Promise<boolean> {
    const options = { modal: true, detail: detail && plain(detail) };
    return (await vscode.window.showWarningMessage(plain(question), options, action)) === action;
  }

  /** Ends the command quietly unless the user agrees. */
  async confirm(question: string, action: string, detail?: string): Promise<void> {
    if (!(await this.ask(question, action, detail))) throw new vscode.CancellationError();
  }

  /** Shows progress, but only once the work has proved slow. */
  async progress<T>(
    title: string,
    work: (signal: AbortSignal, tell: (text: string) => void) => Promise<T>,
    { cancellable = true } = {},
  ): Promise<T> {
    const cancelling = new AbortController();
    let shown: vscode.Progress<{ message: string }> | undefined;
    const result = work(cancelling.signal, (text) => shown?.report({ message: plain(text) }));
    const timer = setTimeout(() => {
      const options = { location: vscode.ProgressLocation.Notification, title: plain(title), cancellable };
      void vscode.window.withProgress(options, (progress, token) => {
        shown = progress;
        token.onCancellationRequested(() => cancelling.abort(new vscode.CancellationError()));
        return result.catch(() => undefined);
      });
    }, 1200);
    return result.finally(() => clearTimeout(timer));
  }

  dispose(): void {
    this.status?.dispose();
    this.channel?.dispose();
  }

  private show(
    show: (text: string, ...items: string[]) => Thenable<string | undefined>,
    text: string,
    actions: Actions,
  ): void {
    // A notification without a button shows only its first line.
    const cut = text.length > ONE_LINE && Object.keys(actions).length === 0;
    const offered: Actions = cut ? { 'Show Log': () => this.log.show() } : actions;
    void show(plain(text), ...Object.keys(offered)).then((choice) => choice && this.catching(offered[choice]!));
  }
}

function isCancellation(error: unknown): boolean {
  return error instanceof vscode.CancellationError || (error instanceof Error && error.name === 'AbortError');
}
