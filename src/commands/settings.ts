import * as vscode from 'vscode';
import { allFeatures, type SettingId } from './manifest';
import type { SettingSpec } from './manifest/feature';

// VS Code hands over whatever stands in settings.json, so each reader checks it against the manifest.

export function textSetting(id: SettingId): string {
  const { enum: allowed } = specOf(id);
  const value = read(id);
  if (typeof value !== 'string') throw invalid(id, 'text in quotes');
  const text = value.trim();
  if (!Array.isArray(allowed)) return text;
  if (!allowed.includes(text.toLowerCase())) throw invalid(id, `one of ${allowed.join(', ')}`);
  return text.toLowerCase();
}

export function integerSetting(id: SettingId): number {
  const { minimum = 0, maximum } = specOf(id);
  const value = read(id);
  const number = typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
  if (
    typeof number === 'number' &&
    Number.isSafeInteger(number) &&
    number >= minimum &&
    number <= (maximum ?? number)
  ) {
    return number;
  }
  throw invalid(id, `a whole number from ${minimum}${maximum === undefined ? '' : ` to ${maximum}`}`);
}

export function booleanSetting(id: SettingId): boolean {
  const value = read(id);
  if (typeof value !== 'boolean') throw invalid(id, 'true or false, without quotes');
  return value;
}

export function textsSetting(id: SettingId): string[] {
  const value = read(id);
  if (Array.isArray(value) && value.every((each) => typeof each === 'string')) return value;
  throw invalid(id, 'a list of texts in quotes');
}

/** Numbers and booleans count as their text. The error leaves the values out, since they may be passwords. */
export function textsByNameSetting(id: SettingId): Record<string, string> {
  const value = read(id);
  const entries = typeof value === 'object' && !Array.isArray(value) ? Object.entries(value!) : undefined;
  if (entries?.every(([, each]) => typeof each !== 'object')) {
    return Object.fromEntries(entries.map(([name, each]) => [name, String(each)]));
  }
  throw new Error(`The setting ${id} must be an object of names and texts.`);
}

/** Whether the user or the workspace has given the setting a value, even if that is its default. */
export function isSet(id: SettingId): boolean {
  const { globalValue, workspaceValue } = vscode.workspace.getConfiguration().inspect(id) ?? {};
  return (globalValue ?? workspaceValue) !== undefined;
}

/** Writes where the value now comes from, so that the new one takes effect. */
export async function changeSetting(id: SettingId, value: unknown, preferWorkspace = false): Promise<void> {
  const configuration = vscode.workspace.getConfiguration();
  const inWorkspace = preferWorkspace || configuration.inspect(id)?.workspaceValue !== undefined;
  const { Workspace, Global } = vscode.ConfigurationTarget;
  await configuration.update(id, value, inWorkspace && vscode.workspace.isTrusted ? Workspace : Global);
}

const read = (id: SettingId): unknown => vscode.workspace.getConfiguration().get(id) ?? specOf(id).default;
const specOf = (id: SettingId): SettingSpec => allFeatures.flatMap(({ settings }) => settings?.[id] ?? [])[0]!;

function invalid(id: SettingId, expected: string): Error {
  return new Error(`The setting ${id} is ${JSON.stringify(read(id))}, but it must be ${expected}.`);
}
