import * as vscode from 'vscode';
import { usesTls } from '../../bridge/external/profile';
import type { Context } from '../context';
import { answered, type Choice, itemOf } from '../ui/prompts';
import {
  askJolokia,
  askKeyStore,
  askLogin,
  askName,
  askReadOnly,
  askServerName,
  askTrustStore,
  askUrl,
  type Draft,
} from './fields';

type Question = (draft: Draft) => Promise<Draft>;

export interface Form<Ending extends string> {
  /** The choices that close the form, listed first. */
  endings: Choice<Ending>[];
  /** If given, the form also offers the connection's name and whether it is read-only. */
  takenNames?: string[];
  placeholder: string;
}

/** Lists a connection's fields, lets the user change any of them, and comes back to the list until an ending is picked. */
export async function showForm<Ending extends string>(
  { report }: Context,
  initial: Draft,
  { endings, takenNames, placeholder }: Form<Ending>,
): Promise<{ draft: Draft; ending: Ending }> {
  for (let draft = initial; ;) {
    const items = [
      ...endings.map((choice) => itemOf<Ending | Question | undefined>(choice)),
      { label: '', kind: vscode.QuickPickItemKind.Separator, value: undefined },
      ...fieldsOf(draft, takenNames).map(itemOf),
    ];
    const options = { title: draft.title, placeHolder: placeholder, ignoreFocusOut: true };
    const chosen = answered((await vscode.window.showQuickPick(items, options))?.value);
    if (typeof chosen === 'string') {
      // The list hides the TLS fields once the URL has no TLS, and the result holds only what the list shows.
      const profile = usesTls(draft.profile) ? draft.profile : { ...draft.profile, tls: undefined };
      return { draft: { ...draft, profile }, ending: chosen };
    }
    // Dismissing a question, or a file that cannot be read, loses nothing else.
    draft = (await report.catching(() => chosen(draft))) ?? draft;
  }
}

function fieldsOf({ profile }: Draft, takenNames: string[] | undefined): Choice<Question>[] {
  const { name, url, user, readOnly, jolokia, tls = {} } = profile;
  const secure = usesTls(profile);
  const field = (label: string, description: string, icon: string, value: Question): Choice<Question> => ({
    label,
    description,
    icon,
    value,
  });
  return [
    takenNames && field('Name', name, 'tag', (draft) => askName(draft, takenNames)),
    field('URL', url, 'link', askUrl),
    field('Login', user ?? 'none', 'account', askLogin),
    takenNames && field('Access', readOnly ? 'read-only' : 'read and write', readOnly ? 'lock' : 'unlock', askReadOnly),
    field('Jolokia', jolokia?.url ?? 'none', 'dashboard', askJolokia),
    secure && field('Trust store', tls.trustStore ?? "the system's CAs", 'shield', askTrustStore),
    secure && field('Client certificate', tls.keyStore ?? 'none', 'key', askKeyStore),
    secure && field('Expected server name', tls.serverName ?? "the URL's host", 'globe', askServerName),
  ].filter((choice) => typeof choice === 'object');
}
