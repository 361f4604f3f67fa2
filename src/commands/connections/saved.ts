import * as vscode from 'vscode';
import { ExternalConnection } from '../../bridge/external/connection';
import type { Passwords, Profile } from '../../bridge/external/profile';
import { counted } from '../../jms/wording';
import type { Forwarding } from '../../operations/forwarding';
import type { Sessions } from '../../operations/sessions';
import { Mutex } from '../../system/mutex';
import type { SessionsView } from '../../tree/sessions-view';
import type { ConnectionList } from '../connection-list';
import type { CommandId } from '../manifest';
import type { Report } from '../ui/report';
import { type Change, changeBetween, describeEffects, effectsOf } from './changes';
import { ConnectionIds } from './ids';
import { forgetPasswords, forgetRefusedPasswords, readPasswords, storePasswords } from './passwords';
import { readStored, type Scope, type Stored, withFullPaths, writeStored } from './stored';

const LEFT_CONNECTED = 'jms.connections.leftConnected';

export interface Saved {
  profile: Profile;
  scope: Scope;
  connection: ExternalConnection;
}

/** A change that the user has confirmed, so it may end what is open on the connection. */
interface Confirmed {
  entry: Saved;
  change: Change;
  /** The connection's name in the settings from now on. */
  name?: string;
}

/** The parts of the window's `Context` that a change of connections touches. */
interface WindowParts {
  extension: vscode.ExtensionContext;
  report: Report;
  connections: ConnectionList;
  sessions: Sessions;
  sessionsView: SessionsView;
  forwarding: Forwarding;
}

/** Keeps the window's external connections in step with the settings. */
export class SavedConnections implements vscode.Disposable {
  private readonly entries = new Set<Saved>();
  /** The connections whose new settings wait until nothing would be lost, or until the user agrees. */
  private readonly postponed = new Map<Saved, Change>();
  private readonly listeners: vscode.Disposable[];
  private readonly secrets: vscode.SecretStorage;
  private readonly ids: ConnectionIds;
  private reportedProblems = new Set<string>();
  private readonly mutex = new Mutex();

  constructor(private readonly context: WindowParts) {
    this.secrets = context.extension.secrets;
    const load = (): unknown => context.report.catching(() => this.load());
    const loadIfFree = (): unknown =>
      [...this.postponed].some(([entry, change]) => !this.wouldLoseWork(entry, change)) && load();
    this.ids = new ConnectionIds(context.extension.globalState);
    this.listeners = [
      context.sessions.onDidChange(loadIfFree),
      context.forwarding.onDidChange(loadIfFree),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('jms.connections') && load()),
      vscode.workspace.onDidGrantWorkspaceTrust(load),
    ];
  }

  all(): Saved[] {
    return [...this.entries];
  }

  passwordsOf(profile: Profile): Promise<Passwords> {
    return readPasswords(this.secrets, withFullPaths(profile));
  }

  /** Reads the settings, and connects again what the user left connected in this workspace. */
  load(): Promise<void> {
    return this.mutex.run(() => this.sync());
  }

  /** Adds a connection to the user's settings, or changes one where it stands. */
  save(profile: Profile, passwords: Passwords, edited?: Confirmed): Promise<Saved> {
    return this.mutex.run(async () => {
      const before = edited?.entry.profile;
      const { jolokiaPassword } = await this.passwordsOf(profile);
      await storePasswords(this.secrets, withFullPaths(profile), passwords);
      await writeStored(edited?.entry.scope ?? 'user', before?.name, profile);
      // The caller connects again, and can ask for what is missing.
      if (edited?.change === 'reconnect') await this.remember(edited.entry.profile, false);
      await this.sync(edited && { ...edited, name: profile.name });
      if (before) await this.forget(before);
      // Saving also tries a Jolokia again that had failed.
      const retry = passwords.jolokiaPassword !== jolokiaPassword || edited?.entry.connection.management.problem;
      if (edited && retry) this.reattachManagement(edited.entry);
      return this.all().find((entry) => entry.profile.name === profile.name)!;
    });
  }

  forgetRefused(profile: Profile, refused: Passwords): Promise<void> {
    return forgetRefusedPasswords(this.secrets, withFullPaths(profile), refused);
  }

  /** Changes only what the secret storage holds. */
  savePasswords({ profile }: Saved, passwords: Passwords): Promise<void> {
    return storePasswords(this.secrets, withFullPaths(profile), passwords);
  }

  remove(entry: Saved): Promise<void> {
    return this.mutex.run(async () => {
      const { profile, scope } = entry;
      await this.remember(profile, false);
      await writeStored(scope, profile.name);
      await this.sync({ entry, change: 'remove' });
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

  private async sync(confirmed?: Confirmed): Promise<void> {
    const { report } = this.context;
    const { stored, problems } = readStored();
    const openSettings = (): unknown =>
      vscode.commands.executeCommand('workbench.action.openSettings', 'jms.connections');
    for (const problem of problems)
      if (!this.reportedProblems.has(problem)) report.warn(problem, { 'Open Settings': openSettings });
    this.reportedProblems = new Set(problems);

    // Passwords that were pasted into the settings are stored first, since a changed connection may need them at once.
    const toMoveOut: Stored[] = [];
    for (const entry of stored.filter(({ pasted }) => Object.values(pasted).some(Boolean))) {
      await report.catching(async () => {
        await storePasswords(this.secrets, withFullPaths(entry.profile), entry.pasted);
        toMoveOut.push(entry);
      });
    }

    const names = new Set(this.all().map(({ profile }) => profile.name));
    const added = new Set(stored.filter(({ profile }) => !names.has(profile.name)));
    for (const entry of this.all()) {
      const isConfirmed = entry === confirmed?.entry;
      const name = (isConfirmed && confirmed.name) || entry.profile.name;
      // A name that is new in the settings, for the broker and user of one that has gone, is a rename.
      const next =
        stored.find(({ profile }) => profile.name === name) ??
        [...added].find(({ profile }) => profile.url === entry.profile.url && profile.user === entry.profile.user);
      if (next) added.delete(next);
      await report.catching(() => this.follow(entry, next, isConfirmed ? confirmed.change : undefined));
    }
    for (const { profile, scope } of added) {
      const id = await this.ids.idOf(
        profile.name,
        this.all().map(({ connection }) => connection.id),
      );
      const entry = { profile, scope, connection: this.create(profile, id) };
      this.entries.add(entry);
      await this.offer(entry);
    }
    await vscode.commands.executeCommand('setContext', 'jms.hasExternal', this.entries.size > 0);
    // Last, since writing the settings is slow.
    for (const entry of toMoveOut) await report.catching(() => this.moveOutPasswords(entry));
  }

  /** Brings a connection in line with its settings, which are `next`, or gone. */
  private async follow(entry: Saved, next: Stored | undefined, confirmed: Change | undefined): Promise<void> {
    // Edit Connection also knows of a changed password, which the settings do not show.
    const change = !next ? 'remove' : confirmed === 'reconnect' ? confirmed : changeBetween(entry, next);
    if (!confirmed && this.wouldLoseWork(entry, change)) return this.postpone(entry, change);
    this.postponed.delete(entry);

    const { connections, forwarding, sessions, report } = this.context;
    const { connection } = entry;
    const effects = effectsOf(this.context, connection.id, change);
    await Promise.all(effects.stoppedRules.map(({ id }) => forwarding.stop(id)));
    if (effects.sessions + effects.subscribers > 0) await sessions.closeAll(connection.id);
    if (!confirmed && effects.stoppedRules.length > 0) {
      const stopped = counted(effects.stoppedRules.length, 'forwarding rule');
      report.warn(`The settings of ${connection.name} have changed, which stopped ${stopped}.`);
    }
    if (next) return this.update(entry, next, change);
    this.entries.delete(entry);
    await forwarding.removeAll(connection.id);
    await connection.dispose();
    connections.remove(connection.id);
  }

  private async update(entry: Saved, { profile, scope }: Stored, change: Change): Promise<void> {
    const { connection, profile: before } = entry;
    Object.assign(entry, { profile, scope });
    if (profile.name !== before.name) await this.ids.rename(before.name, profile.name, connection.id);
    if (change === 'reconnect') {
      entry.connection = this.create(profile, connection.id);
      await this.context.forwarding.replaceConnection(entry.connection);
      await connection.dispose();
      return this.offer(entry);
    }
    if (change === 'none') return;

    connection.update(profile);
    this.context.sessionsView.tree.update();
    if (this.leftConnected().includes(identityOf(before))) {
      await this.remember(before, false);
      await this.remember(profile, true);
    }
    if (JSON.stringify(profile.jolokia) !== JSON.stringify(before.jolokia)) this.reattachManagement(entry);
  }

  /** Not awaited, since a console that does not answer would hold up all other changes. */
  private reattachManagement({ connection }: Saved): void {
    if (connection.state.status === 'connected')
      void this.context.report.catching(() => connection.reattachManagement());
  }

  /** A stopped rule can be resumed, so stopping one loses no work. */
  private wouldLoseWork({ connection }: Saved, change: Change): boolean {
    const { sessions, subscribers, removedRules } = effectsOf(this.context, connection.id, change);
    return sessions + subscribers + removedRules.length > 0;
  }

  /** The settings were changed by hand or in another window, where nobody was asked about this window's work. */
  private postpone(entry: Saved, change: Change): void {
    if (this.postponed.get(entry) === change) return;
    this.postponed.set(entry, change);
    const { report } = this.context;
    const effects = (): string => describeEffects(effectsOf(this.context, entry.connection.id, change));
    const told = effects();
    const applyNow = async (): Promise<void> => {
      if (this.postponed.get(entry) !== change) return;
      // More may have been opened while the notification waited.
      if (effects() !== told) await report.confirm(`Apply the settings of ${entry.profile.name}?`, 'Apply', effects());
      await this.mutex.run(() => this.sync({ entry, change }));
    };
    const what = change === 'remove' ? 'is no longer in the settings' : 'has new settings';
    const text = `${entry.profile.name} ${what}. The change waits while it is in use. Apply it now? ${told}`;
    report.warn(text, { 'Apply Now': applyNow });
  }

  private create(profile: Profile, id: string): ExternalConnection {
    const connection: ExternalConnection = new ExternalConnection(
      withFullPaths(profile),
      (current) => this.passwordsOf(current),
      {
        id,
        onLoginRefused: (refused) => this.forgetRefused(connection.profile, refused),
      },
    );
    return connection;
  }

  /** Lists a new connection in the window, and connects it if it was left connected. */
  private async offer({ profile, connection }: Saved): Promise<void> {
    this.context.connections.add(connection, async () => {
      await vscode.commands.executeCommand('jms.connect' satisfies CommandId, { connection });
      // The user has been told why.
      if (connection.state.status !== 'connected') throw new vscode.CancellationError();
    });

    if (!vscode.workspace.isTrusted || !this.leftConnected().includes(identityOf(profile))) return;
    if (profile.user && (await this.passwordsOf(profile)).password === undefined) return;
    // A failure is shown on the connection's row.
    connection.connect({ keepTrying: true }).catch(() => {});
  }

  private async moveOutPasswords({ profile, scope }: Stored): Promise<void> {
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

/** Includes the addresses, so that a connection whose settings now point elsewhere does not connect by itself. */
const identityOf = ({ name, url, user, jolokia }: Profile): string => JSON.stringify([name, url, user, jolokia?.url]);
