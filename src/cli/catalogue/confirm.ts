import { createInterface } from 'node:readline';
import { escapeForTerminal, note } from '../terminal';

/** Asks on the terminal, and throws unless the answer is yes. Only the last line of `text` is the question. */
export async function confirm(text: string, signal: AbortSignal | undefined): Promise<void> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new Error(`${text}\nNothing was changed. There is no terminal to ask on, so add --yes to agree.`);
  }
  const lines = text.split('\n');
  const question = lines.pop()!;
  for (const line of lines) note(line);
  process.stderr.write(`${escapeForTerminal(question)} [y/N] `);
  const input = createInterface({ input: process.stdin, terminal: false, signal });
  const answer = await new Promise<string>((resolve) => input.once('line', resolve).once('close', () => resolve('')));
  input.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('Cancelled. Nothing was changed.');
}
