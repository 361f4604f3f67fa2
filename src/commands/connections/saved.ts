import * as vscode from 'vscode';
import { ExternalConnection } from '../../bridge/external/connection';
import type { Passwords, Profile } from '../../bridge/external/profile';
import { runCommand } from '../command';
import type { Context } from '../context';
import { forgetPasswords, readPasswords, storePasswords } from './passwords';
import { readStored, type Scope, type Stored, withFullPaths, writeStored } from './stored';

const LEFT_CONNECTED = 'jms.connections.leftConnected';

export interface Saved {
  profile: Profile;
  scope: Scope;
  connection: ExternalConnection;
}

/** Keeps the window's external connections in step with the settings. */
export class SavedConnections implements vscode.Disposable {
  private readonly byName = new Map<string, Saved>();
  private readonly listeners: vscode.Disposable[];
  private readonly secrets: vscode.SecretStorage;
  private told = new Set<string>();
  private turns: Promise<unknown> = Promise.resolve();

  constructor(private readonly context: Context) {
    this.secrets = context.extension.secrets;
    const load = (): unknown => context.report.catching(() => this.load());
    this.listeners = [
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('jms.connections') && load()),
      vscode.workspace.onDidGrantWorkspaceTrust(load),
    ];
  }

  all(): Saved[] {
    return [...this.byName.values()];
  }

  passwordsOf(profile: Profile): Promise<Passwords> {
    return readPasswords(this.secrets, withFullPaths(profile));
  }

  /** Reads the settings, and connects again what the user left connected in this workspace. */
  load(): Promise<void> {
    return this.inTurn(() => this.sync());
  }

  /** Adds a connection to the user's settings, or changes one where it stands. */
  save(profile: Profile, passwords: Passwords, before?: Saved): Promise<Saved> {
    return this.inTurn(async () => {
      await storePasswords(this.secrets, withFullPaths(profile), passwords);
      await writeStored(before?.scope ?? 'user', before?.profile.name, profile);
      await this.sync();
      if (before) await this.forget(before.profile);
      return this.byName.get(profile.name)!;
    });
  }

  /** Changes only what the secret storage holds. */
  savePasswords({ profile }: Saved, passwords: Passwords): Promise<void> {
    return storePasswords(this.secrets, withFullPaths(profile), passwords);
  }

  remove({ profile, scope }: Saved): Promise<void> {
    return this.inTurn(async () => {
      await this.remember(profile, false);
      await writeStored(scope, profile.name);
      await this.sync();
      await this.forget(profile);
    });
  }

  /** Notes whether the next window on this workspace should connect by itself. */
  async remember(profile: Profile, connected: boolean): Promise<void> {
    const others = this.leftConnected().filter((identity) => identity !== identityOf(profile));
    await this.context.extension.workspaceState.update(
      LEFT_CONNECTED,
      connected ? [...others, identityOf(profile)] : others,
    );
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
    for (const { connection } of this.all()) void connection.dispose();
  }

  private inTurn<T>(step: () => Promise<T>): Promise<T> {
    const result = this.turns.then(step);
    this.turns = result.catch(() => {});
    return result;
  }

  private async sync(): Promise<void> {
    const { connections, report } = this.context;
    const { stored, problems } = readStored();
    const openSettings = (): unknown =>
      vscode.commands.executeCommand('workbench.action.openSettings', 'jms.connections');
    for (const problem of problems)
      if (!this.told.has(problem)) report.warn(problem, { 'Open Settings': openSettings });
    this.told = new Set(problems);

    for (const [name, { connection }] of this.byName) {
      if (stored.some(({ profile }) => profile.name === name)) continue;
      this.byName.delete(name);
      await this.retire(connection);
      connections.remove(connection.id);
    }
    for (const entry of stored) await this.adopt(entry);
    await vscode.commands.executeCommand('setContext', 'jms.hasExternal', stored.length > 0);
    // Last, since writing the settings is slow.
    for (const entry of stored) await report.catching(() => this.moveOutPasswords(entry));
  }

  private async adopt({ profile, scope }: Stored): Promise<void> {
    const before = this.byName.get(profile.name);
    if (before?.scope === scope && JSON.stringify(before.profile) === JSON.stringify(profile)) return;
    if (before) await this.retire(before.connection);
    const connection = new ExternalConnection(withFullPaths(profile), () => this.passwordsOf(profile));
    this.byName.set(profile.name, { profile, scope, connection });
    this.context.connections.add(connection, async () => {
      await runCommand('jms.connect', { connection });
      // The user has been told why.
      if (connection.state.status !== 'connected') throw new vscode.CancellationError();
    });

    if (!vscode.workspace.isTrusted || !this.leftConnected().includes(identityOf(profile))) return;
    if (profile.user && (await this.passwordsOf(profile)).password === undefined) return;
    // Its row shows a failure.
    connection.connect({ keepTrying: true }).catch(() => {});
  }

  /** What was opened on a connection does not pass to its successor, which may be another broker. */
  private async retire(connection: ExternalConnection): Promise<void> {
    await this.context.forwarding.removeAll(connection.id);
    await this.context.sessions.closeAll(connection.id);
    await connection.dispose();
  }

  private async moveOutPasswords({ profile, scope, pasted }: Stored): Promise<void> {
    if (!Object.values(pasted).some(Boolean)) return;
    await storePasswords(this.secrets, withFullPaths(profile), pasted);
    await writeStored(scope, profile.name, profile);
    this.context.report.info(`The password of ${profile.name} was moved from the settings to the secret storage.`);
  }

  private forget(profile: Profile): Promise<void> {
    const remaining = this.all().map(({ connection }) => connection.profile);
    return forgetPasswords(this.secrets, withFullPaths(profile), remaining);
  }

  private leftConnected(): string[] {
    return this.context.extension.workspaceState.get<string[]>(LEFT_CONNECTED, []);
  }
}

/** With its addresses, so that a connection which the settings now point elsewhere waits to be asked. */
const identityOf = ({ name, url, user, jolokia }: Profile): string => JSON.stringify([name, url, user, jolokia?.url]);
