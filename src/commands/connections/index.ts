import { ConnectError } from '../../bridge/endpoint';
import { formatDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { counted } from '../../jms/wording';
import { type Handlers, runCommand, type Target } from '../command';
import type { Context } from '../context';
import type { connections } from '../manifest/connections';
import { connectionChoice, pickDestination } from '../ui/pickers';
import { pickUnlessOne } from '../ui/prompts';
import { addConnection, check, takenNames } from './add';
import { askMissingPasswords, askStorePasswords, type Draft } from './fields';
import { showForm } from './form';
import type { Saved } from './saved';
import { withFullPaths } from './stored';

export const connectionCommands: Handlers<typeof connections> = {
  'jms.addConnection': async (context) => addConnection(context, await context.saved()),

  async 'jms.connect'(context, target) {
    const entry = await pickSaved(context, target, 'Connect', (status) => status !== 'connected');
    const { connection, profile } = entry;
    const saved = await context.saved();
    const edit = { 'Edit Connection': () => runCommand('jms.editConnection', { connection }) };
    try {
      await saved.savePasswords(entry, (await withPasswords(await draftOf(context, entry, 'Connect'))).passwords);
      await context.report.progress(`Connecting to ${profile.name}`, (signal) => connection.connect({ signal }));
    } catch (error) {
      if (!(error instanceof ConnectError)) throw error;
      return context.report.error(`Cannot connect to ${profile.name}. ${error.message}`, edit);
    }
    await saved.remember(profile, true);
    context.report.done(`Connected to ${profile.name}`);
  },

  async 'jms.disconnect'(context, target) {
    const entry = await pickSaved(context, target, 'Disconnect', (status) => status !== 'disconnected');
    await endSessions(context, entry, 'Disconnect');
    await (await context.saved()).remember(entry.profile, false);
    await entry.connection.disconnect();
    context.report.done(`Disconnected from ${entry.profile.name}`);
  },

  async 'jms.editConnection'(context, target) {
    const entry = await pickSaved(context, target, 'Edit Connection');
    const form = {
      placeholder: 'Change a field, then save.',
      takenNames: takenNames(context).filter((name) => name !== entry.profile.name),
      endings: [
        { value: 'save', label: 'Save', icon: 'save' },
        { value: 'test', label: 'Test', icon: 'beaker' },
      ],
    };
    let { draft, ending } = await showForm(context, await draftOf(context, entry, 'Edit Connection'), form);
    while (ending === 'test') {
      draft = (await context.report.catching(() => test(context, draft))) ?? draft;
      ({ draft, ending } = await showForm(context, draft, form));
    }

    const { state } = entry.connection;
    const wanted = state.status !== 'disconnected' || state.problem !== undefined;
    const saved = await context.saved();
    await endSessions(context, entry, 'Save');
    await saved.remember(entry.profile, false);
    const { connection } = await saved.save(draft.profile, draft.passwords, entry);
    // A new password alone leaves the connection as it was.
    await connection.disconnect();
    if (wanted) await runCommand('jms.connect', { connection });
  },

  async 'jms.testConnection'(context, target) {
    const entry = await pickSaved(context, target, 'Test Connection');
    await test(context, await draftOf(context, entry, 'Test Connection'));
  },

  async 'jms.removeConnection'(context, target) {
    const entry = await pickSaved(context, target, 'Remove Connection');
    const detail = `Its stored passwords are removed too. The broker keeps its messages. ${sessionWarning(context, entry)}`;
    await context.report.confirm(`Remove the connection ${entry.profile.name}?`, 'Remove', detail.trim());
    await (await context.saved()).remove(entry);
    context.report.done(`Removed the connection ${entry.profile.name}`);
  },

  async 'jms.countByBrowsing'(context, target) {
    const title = 'Count by Browsing';
    const { connection } = await pickSaved(context, target, title);
    await context.connections.connect(connection);
    const queue = await pickDestination(connection, target, { title, kind: 'queue' });
    const where = `${formatDestination(queue)} on ${connection.name}`;
    const { count, mayBeMore } = await context.report.progress(`Counting ${where}`, (signal, tell) =>
      connection.management.countByBrowsing(queue, { signal, onProgress: (seen) => seen % 100 || tell(counted(seen)) }),
    );
    if (mayBeMore) context.report.info(`${where} has at least ${counted(count)}. ActiveMQ ends a browse there.`);
    else context.report.done(`${where} has ${counted(count)}`);
  },
};

async function pickSaved(
  context: Context,
  target: Target,
  title: string,
  fits: (status: Saved['connection']['state']['status']) => boolean = () => true,
): Promise<Saved> {
  const all = (await context.saved()).all();
  const choices = all
    .filter(({ connection }) =>
      target.connection ? connection.id === target.connection.id : fits(connection.state.status),
    )
    .map((value) => ({ ...connectionChoice(value.connection), value }));
  const none = all.length > 0 ? `${title} applies to no external connection now.` : 'Run Add Connection first.';
  return pickUnlessOne(choices, { title, placeholder: 'Connection', none });
}

async function draftOf(context: Context, { profile }: Saved, title: string): Promise<Draft> {
  return { title, profile, passwords: await (await context.saved()).passwordsOf(profile) };
}

async function withPasswords(draft: Draft): Promise<Draft> {
  return askStorePasswords(await askMissingPasswords(draft), withFullPaths(draft.profile).tls ?? {});
}

/** Returns the draft with any password it had to ask for. */
async function test(context: Context, given: Draft): Promise<Draft> {
  const { name } = given.profile;
  const draft = await withPasswords(given);
  try {
    const { server, protocol, source, problem, hint } = await check(context, draft);
    const reached = `${name} reaches ${server} over ${protocol}.`;
    if (problem) context.report.warn(`${reached} ${problem}`);
    else context.report.info(`${reached} ${hint ?? `Source of its counts: ${source}.`}`);
  } catch (error) {
    if (!(error instanceof ConnectError)) throw error;
    context.report.error(`Cannot connect to ${name}. ${messageOf(error)}`);
  }
  return draft;
}

function sessionWarning({ sessions }: Context, { connection }: Saved): string {
  const open = sessions.all(connection.id).length + sessions.subscribers(connection.id).length;
  return open > 0 ? 'This closes its sessions and subscribers. What is uncommitted is rolled back.' : '';
}

async function endSessions(context: Context, entry: Saved, action: string): Promise<void> {
  const warning = sessionWarning(context, entry);
  if (warning) await context.report.confirm(`Disconnect from ${entry.profile.name}?`, action, warning);
  await context.sessions.closeAll(entry.connection.id);
}
