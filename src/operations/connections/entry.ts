import { homedir } from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import {
  checkTlsIsUsed,
  parseJolokiaUrl,
  type Passwords,
  type Profile,
  withPlainUrl,
} from '../../bridge/external/profile';

// One entry of the setting jms.connections, which the editor and the command line read alike.

export interface Entry {
  /** The profile, with its URLs in their plain form and its paths as written. */
  profile: Profile;
  /** The passwords that were written inside its URLs. */
  pasted: Passwords;
}

const text = z.optional(z.string());
const schema = z.strictObject({
  name: z.string().check(z.trim(), z.minLength(1)),
  url: z.string(),
  user: text,
  readOnly: z.optional(z.boolean()),
  jolokia: z.optional(z.strictObject({ url: z.string(), user: text })),
  tls: z.optional(z.strictObject({ trustStore: text, keyStore: text, keyFile: text, serverName: text })),
});

/** Undefined if the entry does not have the form of a connection. */
export const nameOfEntry = (entry: unknown): string | undefined => schema.safeParse(entry).data?.name;

/** Throws the reason if the entry cannot be used. No error repeats a password. */
export function readEntry(entry: unknown): Entry {
  const { data, error } = schema.safeParse(entry);
  if (!data) throw new Error(describe(error.issues[0]!));
  const jolokia = data.jolokia && parseJolokiaUrl(data.jolokia.url);
  const { profile, passwords } = withPlainUrl({
    ...data,
    jolokia: jolokia && { url: jolokia.url, user: jolokia.userName ?? data.jolokia?.user },
  });
  checkTlsIsUsed(profile);
  return { profile, pasted: { ...passwords, jolokiaPassword: jolokia?.password } };
}

function describe(issue: z.core.$ZodIssue): string {
  const where = issue.path.length > 0 ? `Its "${issue.path.join('.')}"` : 'It';
  if (issue.code === 'invalid_type') return `${where} must be of the type ${issue.expected}.`;
  if (issue.code !== 'unrecognized_keys') return `${where} must not be empty.`;
  if (issue.keys.some((key) => /password/i.test(key))) return 'Take its password out: you are asked when you connect.';
  return `${where} has the unknown key "${issue.keys[0]}".`;
}

/** The profile as it is used: a path may start with ~, or at the workspace folder. */
export function withPathsFrom(workspaceFolder: string, profile: Profile): Profile {
  if (!profile.tls) return profile;
  const full = (file: string | undefined): string | undefined =>
    file && path.resolve(workspaceFolder, file.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, '.'));
  const { trustStore, keyStore, keyFile, serverName } = profile.tls;
  return {
    ...profile,
    tls: { trustStore: full(trustStore), keyStore: full(keyStore), keyFile: full(keyFile), serverName },
  };
}
