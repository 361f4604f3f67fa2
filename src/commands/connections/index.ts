import { ConnectError, isLoginRefusal } from '../../bridge/endpoint';
import type { Passwords } from '../../bridge/external/profile';
import { formatDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { counted } from '../../jms/wording';
import { type Handlers, runCommand, type Target } from '../command';
import type { Context } from '../context';
import type { connections } from '../manifest/connections';
import { connectionChoice, pickDestination } from '../ui/pickers';
import { pickUnlessOne } from '../ui/prompts';
import { addConnection, check, takenNames } from './add';
import { type Change, changeBetween, describeEffects, effectsOf } from './changes';
import { askMissingPasswords, askPassword, askStorePasswords, type Draft, withoutPassword } from './fields';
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
    let { passwords } = await withPasswords(await draftOf(context, entry, 'Connect'));
    for (;;) {
      try {
        await saved.savePasswords(entry, passwords);
        await context.report.progress(`Connecting to ${profile.name}`, (signal) => connection.connect({ signal }));
        break;
      } catch (error) {
        if (!(error instanceof ConnectError)) throw error;
        const showFailure = (): void =>
          context.report.error(`Cannot connect to ${profile.name}. ${error.message}`, edit);
        if (!isLoginRefusal(error) || !profile.user) return showFailure();
        const prompt = `The login was refused. The password of ${profile.user} at ${profile.url}`;
        // A user who dismisses the password prompt may need to change the user name instead.
        const password = await askPassword('Connect', prompt).catch(showFailure);
        if (typeof password !== 'string') return;
        passwords = { ...passwords, password };
      }
    }
    await saved.remember(entry.profile, true);
    context.report.done(`Connected to ${profile.name}`);
    await askWhileJolokiaRefuses(context, entry, 'Connect');
  },

  async 'jms.disconnect'(context, target) {
    const entry = await pickSaved(context, target, 'Disconnect', (status) => status !== 'disconnected');
    await confirmChange(context, entry, 'disconnect', `Disconnect from ${entry.profile.name}?`, 'Disconnect');
    await context.sessions.closeAll(entry.connection.id);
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
    const change = changeBetween(await draftOf(context, entry, draft.title), draft);
    await confirmChange(context, entry, change, `Save the changes to ${entry.profile.name}?`, 'Save');
    const { connection } = await saved.save(draft.profile, draft.passwords, { entry, change });
    if (wanted && connection.state.status !== 'connected') await runCommand('jms.connect', { connection });
  },

  async 'jms.testConnection'(context, target) {
    const entry = await pickSaved(context, target, 'Test Connection');
    await test(context, await draftOf(context, entry, 'Test Connection'));
  },

  async 'jms.removeConnection'(context, target) {
    const entry = await pickSaved(context, target, 'Remove Connection');
    const effects = describeEffects(effectsOf(context, entry.connection.id, 'remove'));
    const detail = `Its stored passwords are removed too. The broker keeps its messages. ${effects}`;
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

/** Returns the draft with any password that it had to ask for, and without one that was refused. */
async function test(context: Context, given: Draft): Promise<Draft> {
  const { name } = given.profile;
  const draft = await withPasswords(given);
  try {
    const { server, protocol, source, problem, jolokiaRefused, hint } = await check(context, draft);
    const reached = `${name} reaches ${server} over ${protocol}.`;
    if (problem) context.report.warn(`${reached} ${problem}`);
    else context.report.info(`${reached} ${hint ?? `Source of its counts: ${source}.`}`);
    if (jolokiaRefused) return await forgetRefused(context, draft, 'jolokiaPassword');
  } catch (error) {
    if (!(error instanceof ConnectError)) throw error;
    context.report.error(`Cannot connect to ${name}. ${messageOf(error)}`);
    if (isLoginRefusal(error)) return forgetRefused(context, draft, 'password');
  }
  return draft;
}

async function forgetRefused(context: Context, draft: Draft, kind: keyof Passwords): Promise<Draft> {
  await (await context.saved()).forgetRefused(draft.profile, { [kind]: draft.passwords[kind] });
  return withoutPassword(draft, kind);
}

/** If the question is dismissed, the connection goes on without Jolokia. */
async function askWhileJolokiaRefuses(context: Context, entry: Saved, title: string): Promise<void> {
  const { connection, profile } = entry;
  const { management } = connection;
  while (management.jolokiaRefused && profile.jolokia?.user) {
    const prompt = `Jolokia refused the login. The password of ${profile.jolokia.user} at ${profile.jolokia.url}`;
    const jolokiaPassword = await askPassword(title, prompt).catch(() => undefined);
    if (jolokiaPassword === undefined) {
      if (management.problem)
        context.report.warn(`${profile.name} is connected without Jolokia. ${management.problem}`);
      return;
    }
    await (await context.saved()).savePasswords(entry, { jolokiaPassword });
    await connection.reattachManagement();
  }
}

/** Asks only if the change would end or stop something. */
async function confirmChange(
  context: Context,
  { connection }: Saved,
  change: Change,
  question: string,
  action: string,
): Promise<void> {
  const effects = describeEffects(effectsOf(context, connection.id, change));
  if (effects) await context.report.confirm(question, action, effects);
}
