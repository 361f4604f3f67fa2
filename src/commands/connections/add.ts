import * as vscode from 'vscode';
import { isLoopback, parseBrokerUrl } from '../../bridge/broker-url';
import { ConnectError } from '../../bridge/endpoint';
import { checkConnection, type CheckResult } from '../../bridge/external/check';
import { formatAddress } from '../../bridge/messaging/dial';
import { runCommand } from '../command';
import type { Context } from '../context';
import { answered, type ChoiceItem, itemOf } from '../ui/prompts';
import {
  askLogin,
  askMissingPasswords,
  askName,
  askReadOnly,
  askUrl,
  type Draft,
  withoutPassword,
  withUrl,
} from './fields';
import { showForm } from './form';
import type { SavedConnections } from './saved';
import { withFullPaths } from './stored';
import { findSuggestions, type Suggestion } from './suggestions';

const title = 'Add Connection';

/** Asks for a URL, and for more only when the broker turns out to need it. */
export async function addConnection(context: Context, saved: SavedConnections): Promise<void> {
  const { draft: tried, result } = await tryUntilItWorks(context, await chooseUrl(context));
  const { addresses } = parseBrokerUrl(tried.profile.url);
  const named = { ...tried, profile: { ...tried.profile, name: formatAddress(addresses[0]!) } };
  let draft = await askName(named, takenNames(context));
  // A tunnel ends on loopback, but its broker is elsewhere.
  if (!addresses.every(isLoopback) || draft.profile.tls?.serverName) draft = await askReadOnly(draft);

  const { connection } = await saved.save(draft.profile, draft.passwords);
  if (!result) return;
  await runCommand('jms.connect', { connection });
  if (result.hint) {
    context.report.info(`${connection.name} is connected. ${result.hint}`, {
      'Edit Connection': () => runCommand('jms.editConnection', { connection }),
    });
  }
}

export function takenNames({ connections }: Context): string[] {
  return connections.all().map(({ name }) => name);
}

export function check({ report }: Context, { profile, passwords }: Draft): Promise<CheckResult> {
  return report.progress(`Connecting to ${profile.url}`, (signal) =>
    checkConnection(withFullPaths(profile), passwords, { signal }),
  );
}

async function chooseUrl(context: Context): Promise<Draft> {
  const suggestions = await context.report.progress('Looking for brokers', (signal) =>
    findSuggestions(context, signal),
  );
  const chosen = suggestions.length > 0 ? await pickOrType(suggestions) : '';
  if (typeof chosen === 'string') return askUrl({ title, profile: { name: '', url: chosen }, passwords: {} });
  const { url, userName, password, parsed } = chosen;
  const draft = { title, profile: { name: '', url, user: userName }, passwords: { password } };
  return parsed ? withUrl(draft, parsed) : askUrl(draft);
}

/** People paste their URL straight into the list's filter box, so the typed text is returned too. */
async function pickOrType(suggestions: Suggestion[]): Promise<Suggestion | string> {
  const picker = vscode.window.createQuickPick<ChoiceItem<Suggestion | undefined>>();
  picker.title = title;
  picker.placeholder = 'Pick a broker, or enter its URL';
  picker.ignoreFocusOut = true;
  picker.items = [
    { ...itemOf({ value: undefined, label: 'Enter a URL…', icon: 'edit' }), alwaysShow: true },
    ...suggestions.map((value) => itemOf({ value, label: value.url, description: value.origin, icon: value.icon })),
  ];
  const chosen = await new Promise<Suggestion | string | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.value ?? picker.value));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  picker.dispose();
  return answered(chosen);
}

/** There is no result if the user saves a connection that does not work. */
async function tryUntilItWorks(context: Context, first: Draft): Promise<{ draft: Draft; result?: CheckResult }> {
  for (let draft = first; ;) {
    draft = await askMissingPasswords(draft);
    try {
      return {
        draft,
        result: await check(context, { ...draft, profile: { ...draft.profile, name: draft.profile.url } }),
      };
    } catch (error) {
      if (!(error instanceof ConnectError)) throw error;
      if (error.step === 'login' && !draft.profile.user) {
        draft = await askLogin(draft, `${draft.profile.url} needs a login. The user name`);
        if (draft.profile.user) continue;
      }
      if (error.step === 'login') draft = withoutPassword(draft);
      context.report.error(error.message);
      const answer = await showForm(context, draft, {
        placeholder: 'The connection failed. Change a field, then try again.',
        endings: [
          { value: 'retry', label: 'Try Again', icon: 'refresh' },
          { value: 'save', label: 'Save Without Connecting', icon: 'save' },
        ],
      });
      ({ draft } = answer);
      if (answer.ending === 'save') return { draft };
    }
  }
}
