import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { StartOptions } from '../../bridge/embedded/connection';
import { defaultDataFolder } from '../../bridge/embedded/folders';
import { ConfigError, subjectOf } from '../../broker/config/report';
import type { BrokerIdentity, LogEntry } from '../../broker/control/protocol';
import { StartError } from '../../broker/start-error';
import { messageOf } from '../../jms/errors';
import type { SettingId } from '../manifest';
import { showPosition } from '../project-files';
import { changeSetting } from '../settings';
import { input } from '../ui/prompts';
import type { Actions, Report } from '../ui/report';
import { configuredFile, sameFile } from './config-file';
import { ConfiguredConnection } from './connection';
import { describeStop } from './losses';
import { dataFolder, ownDataFolder, startOptions } from './options';

const WAS_ATTACHED = 'jms.broker.wasAttached';
const COUNT_TIMEOUT_MS = 5000;
/** The setting that does what each flag of the command line does. */
const PORT_SETTINGS: Record<string, SettingId> = {
  '--openwire-port': 'jms.broker.openWirePort',
  '--stomp-port': 'jms.broker.stompPort',
  '--ws-port': 'jms.broker.wsPort',
  '--tls-port': 'jms.broker.tlsPort',
};

/** Starts the embedded broker from the settings, offers a remedy when that fails, and asks before a stop loses work. */
export class Broker implements vscode.Disposable {
  readonly connection: ConfiguredConnection;
  private readonly disposables: vscode.Disposable[] = [];
  /** Set when the setting that chooses the store is invalid: the error. */
  private readonly storeProblem: unknown;

  constructor(
    private readonly extension: vscode.ExtensionContext,
    private readonly report: Report,
  ) {
    let folder = defaultDataFolder();
    try {
      folder = dataFolder();
    } catch (error) {
      this.storeProblem = error;
    }
    this.connection = new ConfiguredConnection({
      dataFolder: folder,
      cliPath: extension.asAbsolutePath('dist/cli.js'),
    });
  }

  /**
   * Whether this window was attached before a reload. It must then attach again at once, because a broker exits soon
   * after its last window has gone.
   */
  get wasAttached(): boolean {
    return this.extension.workspaceState.get(WAS_ATTACHED, false);
  }

  /** Starts following a broker that runs now or later. */
  async attach(): Promise<void> {
    const { connection, report } = this;
    let { phase } = connection;
    this.disposables.push(
      connection.followLog((entries) => entries.forEach((entry) => this.log(entry))),
      connection.onDidCrash((problem) =>
        report.error(problem, { 'Start Broker': () => this.start(), ...this.showLog() }),
      ),
      connection.onDidChange(() => {
        if (phase === connection.phase) return;
        phase = connection.phase;
        void this.extension.workspaceState.update(WAS_ATTACHED, phase === 'running');
        if (phase === 'other-version' && connection.state.status === 'disconnected') {
          report.warn(connection.state.problem ?? '', { 'Restart Broker': () => this.restart() });
        }
      }),
      vscode.workspace.onDidChangeConfiguration((event) => this.noticeSettings(event)),
    );
    if (!(await connection.attach())) await this.extension.workspaceState.update(WAS_ATTACHED, false);
  }

  /** Like `restart`, resolves to whether it worked. If it did not, the user has been told why. */
  start(): Promise<boolean> {
    return this.launch((options) => this.connection.start(options));
  }

  restart(): Promise<boolean> {
    return this.launch(async (options) => {
      await this.confirmStop('Restart');
      await this.connection.restart(options);
    });
  }

  async stop(): Promise<void> {
    await this.confirmStop('Stop');
    await this.connection.stop();
  }

  /** What ending the broker now would lose, in whole sentences. Empty if nothing. */
  async describeStop(): Promise<string> {
    const { connection } = this;
    // This waits for a start or a stop that is under way.
    await connection.attach();
    if (connection.phase !== 'running' && connection.phase !== 'other-version') return '';
    const counting = connection.control.request('stopWouldLose', {}, { timeoutMs: COUNT_TIMEOUT_MS });
    return describeStop(await counting.catch(() => undefined));
  }

  reset(): Promise<boolean> {
    return this.launch((options) => this.connection.reset(options));
  }

  /** For a command that needs the broker while it is down. */
  async offerToStart(): Promise<void> {
    if (this.connection.phase !== 'starting') {
      const question = 'The embedded broker is not running.';
      if (!(await vscode.window.showInformationMessage(question, 'Start Broker'))) throw new vscode.CancellationError();
    }
    if (!(await this.start())) throw new vscode.CancellationError();
  }

  dispose(): void {
    for (const disposable of this.disposables) disposable.dispose();
    this.connection.dispose();
  }

  /** Asks only if there is something to lose. Ends the command quietly unless the user agrees. */
  private async confirmStop(action: 'Stop' | 'Restart'): Promise<void> {
    const loss = await this.describeStop();
    if (loss) await this.report.confirm(`${action} ${this.connection.name}?`, action, loss);
  }

  private async launch(step: (options: StartOptions) => Promise<unknown>): Promise<boolean> {
    if (this.storeProblem) throw this.storeProblem;
    const before = this.connection.identity?.pid;
    try {
      const options = await startOptions(this.extension.secrets);
      // A broken file must be found before the running broker is stopped or its store is touched.
      if (options.config) await (await import('./config-check')).checkConfig(options.config, options);
      await step(options);
    } catch (error) {
      if (error instanceof ConfigError) {
        this.report.error(error.message, {
          ...(existsSync(error.position.file) && { 'Open File': () => showPosition(error.position) }),
          'Choose Another…': () => vscode.commands.executeCommand('jms.chooseBrokerConfig'),
        });
        return false;
      }
      if (!(error instanceof StartError)) throw error;
      this.report.error(messageOf(error), this.remediesFor(error));
      return false;
    }
    const { identity } = this.connection;
    if (!identity) return true;
    this.report.done(`The broker listens on ${identity.openWireUrl}`);
    this.reportConfig(identity, identity.pid !== before);
    if (identity.stompProblem && identity.pid !== before) {
      this.report.warn(`The broker runs without STOMP. ${identity.stompProblem}`, {
        'Change Port': () => vscode.commands.executeCommand('workbench.action.openSettings', 'jms.broker.stomp'),
      });
    }
    return true;
  }

  private reportConfig({ config }: BrokerIdentity, justStarted: boolean): void {
    const wanted = configuredFile();
    const [first] = config?.missing ?? [];
    if (wanted && !sameFile(wanted, config?.file)) {
      this.report.warn(`The broker was already running, and does not use ${basename(wanted)}.`, {
        'Restart Broker': () => this.restart(),
      });
    } else if (config && first && justStarted) {
      const subjects = [...new Set(config.missing.map(subjectOf))].join(', ');
      this.report.warn(
        `Your real broker behaves differently: ${basename(config.file)} has ${subjects}, not applied here.`,
        {
          'Show in File': () => showPosition(first),
        },
      );
    }
  }

  private remediesFor({ problem: { kind, freePort, portFlag = '' } }: StartError): Actions {
    if (this.connection.phase === 'other-version') return { 'Restart Broker': () => this.restart() };
    switch (kind) {
      case 'port-taken':
      case 'port-reserved': {
        const setting = PORT_SETTINGS[portFlag];
        return {
          ...(setting && freePort && { [`Use Port ${freePort}`]: () => this.startOnPort(setting, freePort) }),
          ...(setting && { 'Choose Port…': async () => this.startOnPort(setting, await askForPort(freePort)) }),
          ...(kind === 'port-taken' && { 'Add Connection': () => vscode.commands.executeCommand('jms.addConnection') }),
        };
      }
      case 'store-refused':
        return { 'Start Fresh and Keep the File': () => this.startFresh(), ...this.revealDataFolder() };
      case 'no-sqlite':
        return {};
      default:
        return this.showLog();
    }
  }

  /** The port is saved, since the application's URL must stay the same from now on. */
  private async startOnPort(setting: SettingId, port: number): Promise<void> {
    await changeSetting(setting, port, ownDataFolder() !== undefined);
    if (!(await this.start())) return;
    const { url } = this.connection.identity?.listeners?.find((each) => each.port === port) ?? this.connection;
    this.report.info(`The broker now listens on ${url}. Point your application at that URL.`, {
      'Copy Broker URL': () => vscode.env.clipboard.writeText(url),
    });
  }

  private startFresh(): Promise<boolean> {
    return this.launch(async (options) => {
      // The notification's button can be clicked long after the store was repaired or replaced.
      if (await this.connection.attach()) throw new Error('The broker is running now, so its store stays as it is.');
      const kept = await this.connection.startFresh(options);
      this.report.info(
        `The broker started with an empty store. The old one is kept as ${kept}.`,
        this.revealDataFolder(),
      );
    });
  }

  private noticeSettings(event: vscode.ConfigurationChangeEvent): void {
    if (event.affectsConfiguration('jms.broker.store')) {
      this.report.info('The broker changes its store once the window is reloaded.', {
        'Reload Window': () => vscode.commands.executeCommand('workbench.action.reloadWindow'),
      });
    } else if (event.affectsConfiguration('jms.broker') && !event.affectsConfiguration('jms.broker.autoStart')) {
      if (!this.connection.identity || !vscode.window.state.focused) return;
      this.report.info('The broker takes its new settings when it restarts.', {
        'Restart Broker': () => this.restart(),
      });
    }
  }

  private log({ level, text }: LogEntry): void {
    this.report.log[level](`[broker] ${text}`);
  }

  private showLog(): Actions {
    return { 'Show Log': () => this.report.log.show() };
  }

  private revealDataFolder(): Actions {
    return { 'Reveal Data Folder': () => vscode.commands.executeCommand('jms.revealDataFolder') };
  }
}

function askForPort(suggestion: number | undefined): Promise<number> {
  return input({
    title: 'Broker Port',
    prompt: 'The port to listen on instead',
    value: suggestion?.toString(),
    parse(text) {
      const port = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
      if (port < 1 || port > 65535) throw new Error('A port is a number from 1 to 65535.');
      return port;
    },
  });
}
