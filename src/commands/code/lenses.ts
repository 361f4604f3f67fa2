import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import { plain, oneLine } from '../../tree/text';
import { throttle } from '../../webview/host/throttle';
import type { Context } from '../context';
import type { CommandId } from '../manifest';
import type { CodeIndex, WorkspacePlace } from './code-index';
import { codeConnection } from './connection';
import { LiveCounts, showsLenses } from './counts';
import type { LensAction } from './lens-actions';
import { breakpointsOn, describeLiveCounts, describeNames, distinctEnds, groupByLine } from './lens-text';

/** VS Code waits for a pause after each refresh, and then asks every extension for its lenses again. */
const REFRESH_MS = 1000;
const ICONS = { queue: 'inbox', topic: 'broadcast', unknown: 'question' };

export class Lenses implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly counts: LiveCounts;
  private readonly disposables: vscode.Disposable[];
  /** What VS Code was last given for each document. */
  private readonly drawn = new WeakMap<vscode.TextDocument, string>();

  constructor(
    private readonly context: Context,
    private readonly index: CodeIndex,
  ) {
    this.counts = new LiveCounts(context, index);
    const refresh = throttle(() => this.refreshIfChanged(), REFRESH_MS);
    this.disposables = [
      this.changed,
      this.counts,
      refresh,
      // An edit shows at once, also in the lenses of other files.
      index.onDidChange(() => this.refreshIfChanged()),
      this.counts.onDidChange(refresh.call),
      context.explorer.debugStates.onDidChange(refresh.call),
    ];
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    await this.index.current();
    const lenses = this.lensesOf(document);
    this.drawn.set(document, textOf(lenses));
    return lenses;
  }

  dispose(): void {
    for (const disposable of this.disposables) disposable.dispose();
  }

  /** Traffic on other destinations refreshes nothing. */
  private refreshIfChanged(): void {
    const isOutdated = ({ document }: vscode.TextEditor): boolean =>
      this.drawn.has(document) && this.drawn.get(document) !== textOf(this.lensesOf(document));
    if (vscode.window.visibleTextEditors.some(isOutdated)) this.changed.fire();
  }

  private lensesOf({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    if (!showsLenses()) return [];
    const connection = codeConnection(this.context);
    return groupByLine(this.index.placesIn(uri)).flatMap((places) => {
      const start = new vscode.Position(places[0]!.line - 1, 0);
      const range = new vscode.Range(start, start);
      return this.commandsFor(places, connection).map((command) => new vscode.CodeLens(range, command));
    });
  }

  /** The counts come last, so that a change of their width moves no action from under the pointer. */
  private commandsFor(places: WorkspacePlace[], connection: Connection): vscode.Command[] {
    // A click acts on the places and the broker that the lens was drawn for.
    const command = (title: string, id: CommandId, tooltip: string, action?: LensAction): vscode.Command => ({
      title,
      tooltip: plain(tooltip),
      command: id,
      arguments: [{ connection: connection.id, places, action }],
    });
    const on = `on ${connection.name}`;
    const action = (title: string, tooltip: string, action: LensAction): vscode.Command =>
      command(title, 'jms.runLensAction', `${tooltip} ${on}`, action);

    const ends = distinctEnds(places);
    const listens = places[0]!.role === 'listens';
    const name = `$(${ICONS[ends[0]?.kind ?? 'unknown']})\u00a0${plain(describeNames(places))}`;
    const send = connection.readOnly ? [] : [command('Send', 'jms.sendTestMessage', `Write a message to send ${on}`)];
    if (ends.length === 0) {
      const tooltip = 'The source does not tell the name. It may be known only at run time.';
      return [{ title: name, command: '', tooltip }, ...(listens ? send : [])];
    }
    const breakpoints = this.context.explorer.debugStates.get(connection)?.breakpoints ?? [];
    const debugging = [
      breakpointsOn(ends, breakpoints).length > 0
        ? action('$(debug-breakpoint)\u00a0Remove Breakpoint', 'Release what it holds', 'removeBreakpoint')
        : action('Breakpoint', 'Hold each message before it is delivered', 'addBreakpoint'),
      action('Timeline', 'Show what has happened', 'timeline'),
    ];
    return [
      listens ? command(name, 'jms.goToSender', 'Go to Sender') : command(name, 'jms.goToListener', 'Go to Listener'),
      ...send,
      action('Browse', 'Show the messages', 'browse'),
      ...(connection.debugging ? debugging : []),
      this.countsCommand(ends, connection),
    ];
  }

  private countsCommand(ends: WorkspacePlace[], connection: Connection): vscode.Command {
    const { state, startable, id } = connection;
    const several = this.context.connections.all().length > 1;
    const overview = this.counts.overviewOf(connection);
    const down = state.status === 'connecting' ? 'connecting…' : startable ? 'broker stopped' : 'not connected';
    const text = state.status !== 'connected' ? down : overview ? describeLiveCounts(ends, overview) : 'counting…';
    const title = plain(several ? `${oneLine(connection.name, 40)}: ${text}` : text);
    if (several)
      return { title, command: 'jms.chooseCodeConnection' satisfies CommandId, tooltip: 'Choose the broker' };
    if (state.status !== 'disconnected') return { title, command: 'jms.explorer.focus', tooltip: 'Show the broker' };
    const command = 'jms.startBroker' satisfies CommandId;
    return { title, command, arguments: [{ connection: id }], tooltip: 'Start the embedded broker' };
  }
}

const textOf = (lenses: vscode.CodeLens[]): string =>
  lenses.map(({ range, command }) => `${range.start.line} ${command!.title} ${command!.tooltip}`).join('\n');
