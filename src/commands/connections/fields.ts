import * as vscode from 'vscode';
import { type BrokerUrl, parseBrokerUrl } from '../../bridge/broker-url';
import { parseJolokiaUrl, type Passwords, type Profile } from '../../bridge/external/profile';
import { needsPassword, readKeyStore } from '../../bridge/tls/key-store';
import type { TlsSettings } from '../../bridge/tls/options';
import type { KeyStore } from '../../wire/key-stores/store-contents';
import { answered, input, pick, required } from '../ui/prompts';

/** A connection while it is being added or edited. Each question here returns a changed copy. */
export interface Draft {
  title: string;
  profile: Profile;
  passwords: Passwords;
}

const trimmed = (text: string): string | undefined => text.trim() || undefined;

function changed(draft: Draft, profile: Partial<Profile>, passwords: Passwords = {}): Draft {
  return { ...draft, profile: { ...draft.profile, ...profile }, passwords: { ...draft.passwords, ...passwords } };
}

function withTls(draft: Draft, changes: TlsSettings, passwords?: Passwords): Draft {
  const tls = { ...draft.profile.tls, ...changes };
  return changed(draft, { tls: Object.values(tls).some(Boolean) ? tls : undefined }, passwords);
}

export function askPassword(title: string, prompt: string): Promise<string> {
  return input({ title, prompt, password: true, parse: (text) => text });
}

export async function askName(draft: Draft, taken: string[]): Promise<Draft> {
  const name = await input({
    title: draft.title,
    prompt: 'A name for the sidebar and for confirmations',
    value: draft.profile.name,
    parse(text) {
      if (taken.includes(text.trim())) throw new Error('Another connection has this name.');
      return required('a name')(text);
    },
  });
  return changed(draft, { name });
}

export async function askUrl(draft: Draft): Promise<Draft> {
  const parsed = await input({
    title: draft.title,
    prompt: 'The broker URL: tcp://, ssl://, stomp://, stomp+ssl://, ws://, wss:// or failover:(…)',
    placeholder: 'tcp://localhost:61616',
    value: draft.profile.url,
    parse: parseBrokerUrl,
  });
  return withUrl(draft, parsed);
}

/** The login and the stores that are written in the URL replace the draft's. */
export function withUrl(draft: Draft, { url, userName, password, tlsSettings = {}, storePasswords }: BrokerUrl): Draft {
  const user = userName ?? draft.profile.user;
  // A password is good for the address and user it was given for.
  const kept = url === draft.profile.url && user === draft.profile.user ? draft.passwords.password : undefined;
  return withTls(changed(draft, { url, user }, { password: password ?? kept }), tlsSettings, storePasswords);
}

export async function askLogin(draft: Draft, prompt = 'The user name, or nothing for no login'): Promise<Draft> {
  const { title, profile } = draft;
  const user = await input({ title, prompt, value: profile.user, parse: trimmed });
  return askMissingPasswords(changed(draft, { user }, { password: undefined }));
}

export function withoutPassword(draft: Draft, kind: keyof Passwords = 'password'): Draft {
  return changed(draft, {}, { [kind]: undefined });
}

/** Asks for the password of each user that has none: trying an empty password first could count towards a lockout. */
export async function askMissingPasswords(draft: Draft): Promise<Draft> {
  const { title, profile } = draft;
  const { user, url, jolokia } = profile;
  let { password, jolokiaPassword } = draft.passwords;
  if (user) password ??= await askPassword(title, `The password of ${user} at ${url}`);
  if (jolokia?.user) jolokiaPassword ??= await askPassword(title, `The password of ${jolokia.user} at ${jolokia.url}`);
  return changed(draft, {}, { password, jolokiaPassword });
}

export async function askReadOnly(draft: Draft): Promise<Draft> {
  const readOnly = await pick(
    [
      {
        value: true,
        label: 'Read-only',
        detail: 'Count and browse. Nothing is sent, consumed or deleted.',
        icon: 'lock',
      },
      { value: false, label: 'Read and write', detail: 'Also send, receive, purge and delete.', icon: 'unlock' },
    ],
    { title: draft.title, placeholder: `What may be done on ${draft.profile.name}?` },
  );
  return changed(draft, { readOnly: readOnly || undefined });
}

export async function askJolokia(draft: Draft): Promise<Draft> {
  const { title, profile } = draft;
  const given = await input({
    title,
    prompt: "The URL of Jolokia in the broker's web console, or nothing for none",
    placeholder: 'http://localhost:8161/api/jolokia',
    value: profile.jolokia?.url,
    parse: (text) => (text.trim() ? parseJolokiaUrl(text) : undefined),
  });
  if (!given) return changed(draft, { jolokia: undefined }, { jolokiaPassword: undefined });
  const prompt = "The web console's user name, or nothing for no login";
  const user = given.userName ?? (await input({ title, prompt, value: profile.jolokia?.user, parse: trimmed }));
  return askMissingPasswords(
    changed(draft, { jolokia: { url: given.url, user } }, { jolokiaPassword: given.password }),
  );
}

export async function askServerName(draft: Draft): Promise<Draft> {
  const serverName = await input({
    title: draft.title,
    prompt: "Through a tunnel, the name in the broker's certificate; otherwise nothing",
    value: draft.profile.tls?.serverName,
    parse: trimmed,
  });
  return withTls(draft, { serverName });
}

export async function askTrustStore(draft: Draft): Promise<Draft> {
  const trustStore = await askFile('Trust Store', draft.profile.tls?.trustStore && "Use the system's CAs");
  const opened = trustStore === undefined ? undefined : await openStore(draft.title, trustStore);
  return withTls(draft, { trustStore }, { trustStorePassword: opened?.password });
}

export async function askKeyStore(draft: Draft): Promise<Draft> {
  const keyStore = await askFile('Client Certificate', draft.profile.tls?.keyStore && 'Use no client certificate');
  let opened = keyStore === undefined ? undefined : await openStore(draft.title, keyStore);
  const keyFile = opened?.store.keys.length === 0 ? await askFile('Private Key of the Client Certificate') : undefined;
  if (keyFile) opened = await openStore(draft.title, keyFile);
  return withTls(draft, { keyStore, keyFile }, { keyStorePassword: opened?.password });
}

/** For stores that the settings name, on a machine that has not been given their passwords. */
export async function askStorePasswords(draft: Draft, { trustStore, keyStore, keyFile }: TlsSettings): Promise<Draft> {
  const passwordOf = async (file: string | undefined, known: string | undefined): Promise<string | undefined> =>
    file && (await openStore(draft.title, file, known)).password;
  const trustStorePassword = await passwordOf(trustStore, draft.passwords.trustStorePassword);
  const keyStorePassword = await passwordOf(keyFile ?? keyStore, draft.passwords.keyStorePassword);
  return changed(draft, {}, { trustStorePassword, keyStorePassword });
}

/** `none` is the label of the choice to have no file. */
async function askFile(title: string, none?: string): Promise<string | undefined> {
  const choices = [
    { value: true, label: 'Choose another file…', icon: 'file' },
    { value: false, label: none ?? '', icon: 'close' },
  ];
  if (none && !(await pick(choices, { title }))) return undefined;
  const uris = await vscode.window.showOpenDialog({ title: `${title} (PEM, PKCS#12 or JKS)`, openLabel: 'Use' });
  return answered(uris?.[0]).fsPath;
}

/** Asks for a password only if the file needs one, and until it fits. */
async function openStore(title: string, file: string, known?: string): Promise<{ store: KeyStore; password?: string }> {
  for (let password = known; ;) {
    try {
      return { store: await readKeyStore(file, password), password };
    } catch (error) {
      if (!needsPassword(error)) throw error;
      password = await askPassword(title, `${password === undefined ? 'The' : 'That is not the'} password of ${file}`);
    }
  }
}
