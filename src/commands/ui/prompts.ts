import * as vscode from 'vscode';
import { messageOf } from '../../jms/errors';
import { oneLine, plain } from '../../tree/text';

// Every prompt shows users' text as it is, and throws a CancellationError when dismissed, which ends a command quietly.
// Prompts stay open on losing the focus, since a webview takes it back a moment after the previous prompt has closed.

export interface Choice<T> {
  value: T;
  label: string;
  description?: string;
  detail?: string;
  /** A codicon's name. */
  icon?: string;
}

export interface PromptOptions {
  title: string;
  placeholder?: string;
}

export type ChoiceItem<T> = vscode.QuickPickItem & { value: T };

export function itemOf<T>({ value, label, description, detail, icon }: Choice<T>): ChoiceItem<T> {
  const safe = (text: string | undefined): string | undefined => text && plain(oneLine(text));
  const iconPath = icon ? new vscode.ThemeIcon(icon) : undefined;
  return { value, label: safe(label)!, description: safe(description), detail: safe(detail), iconPath };
}

export async function pick<T>(choices: Choice<T>[], { title, placeholder }: PromptOptions): Promise<T> {
  const options = { title, placeHolder: placeholder, ignoreFocusOut: true };
  return answered(await vscode.window.showQuickPick(choices.map(itemOf), options)).value;
}

/** Like `pick`, but returns a single choice without asking. */
export async function pickUnlessOne<T>(choices: Choice<T>[], options: PromptOptions & { none: string }): Promise<T> {
  if (choices.length === 0) throw new Error(options.none);
  return choices.length === 1 ? choices[0]!.value : pick(choices, options);
}

export async function pickMany<T>(choices: Choice<T>[], { title, placeholder }: PromptOptions): Promise<T[]> {
  const options = { title, placeHolder: placeholder, canPickMany: true, ignoreFocusOut: true } as const;
  const items = answered(await vscode.window.showQuickPick(choices.map(itemOf), options));
  return answered(items.length > 0 ? items : undefined).map(({ value }) => value);
}

export interface InputOptions<T> extends PromptOptions {
  prompt: string;
  value?: string;
  password?: boolean;
  /** An error that `parse` throws is shown under the box, and the input cannot be accepted. */
  parse: (text: string) => T;
}

export async function input<T>({ prompt, placeholder, parse, ...options }: InputOptions<T>): Promise<T> {
  const text = await vscode.window.showInputBox({
    ...options,
    prompt: plain(prompt),
    placeHolder: placeholder,
    ignoreFocusOut: true,
    validateInput: (typed) => problemOf(() => parse(typed)),
  });
  return parse(answered(text));
}

/** For `parse`: trimmed, and not empty. */
export const required =
  (what: string) =>
  (text: string): string => {
    if (!text.trim()) throw new Error(`Enter ${what}.`);
    return text.trim();
  };

/** Returns a prompt's answer. Throws a CancellationError if the user dismissed the prompt. */
export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

function problemOf(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return plain(messageOf(error));
  }
}
