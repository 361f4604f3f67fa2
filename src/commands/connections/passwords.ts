import { createHash } from 'node:crypto';
import type * as vscode from 'vscode';
import type { Passwords, Profile } from '../../bridge/external/profile';

type Kind = keyof Passwords;

/**
 * Each password is stored under what it was given for: its address and user, and how that address is verified.
 * Settings that point a connection elsewhere therefore find none.
 */
function keysOf({ url, user, jolokia, tls = {} }: Profile): [Kind, string][] {
  const verification = [tls.trustStore, tls.serverName];
  const bindings: Record<Kind, unknown[] | undefined | ''> = {
    password: user && [url, user, ...verification],
    jolokiaPassword: jolokia?.user && [jolokia.url, jolokia.user, ...verification],
    trustStorePassword: tls.trustStore && [tls.trustStore],
    keyStorePassword: tls.keyStore && [url, jolokia?.url, tls.keyStore, tls.keyFile],
  };
  return (Object.keys(bindings) as Kind[])
    .filter((kind) => bindings[kind])
    .map((kind) => {
      const hash = createHash('sha256').update(JSON.stringify(bindings[kind])).digest('hex');
      return [kind, `jms.connection.${kind}.${hash}`];
    });
}

export async function readPasswords(secrets: vscode.SecretStorage, profile: Profile): Promise<Passwords> {
  const passwords: Passwords = {};
  for (const [kind, key] of keysOf(profile)) {
    const stored = await secrets.get(key);
    // As JSON, since an empty secret cannot be told from none.
    if (stored) passwords[kind] = JSON.parse(stored) as string;
  }
  return passwords;
}

export async function storePasswords(
  secrets: vscode.SecretStorage,
  profile: Profile,
  passwords: Passwords,
): Promise<void> {
  for (const [kind, key] of keysOf(profile)) {
    if (passwords[kind] !== undefined) await secrets.store(key, JSON.stringify(passwords[kind]));
  }
}

/** Deletes each stored password that is the one that was refused, so that it is not tried again. */
export async function forgetRefusedPasswords(
  secrets: vscode.SecretStorage,
  profile: Profile,
  refused: Passwords,
): Promise<void> {
  for (const [kind, key] of keysOf(profile)) {
    if (refused[kind] !== undefined && (await secrets.get(key)) === JSON.stringify(refused[kind]))
      await secrets.delete(key);
  }
}

/** Deletes a profile's passwords, except those that one of the remaining profiles shares. */
export async function forgetPasswords(
  secrets: vscode.SecretStorage,
  profile: Profile,
  remaining: Profile[],
): Promise<void> {
  const kept = new Set(remaining.flatMap(keysOf).map(([, key]) => key));
  for (const [, key] of keysOf(profile)) if (!kept.has(key)) await secrets.delete(key);
}
