// docs/commands.md is written by hand down to the mark, and generated from there. `vitest -u` rewrites that part.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { describeExits } from '../../src/cli/catalogue';
import type { CatalogueCommand } from '../../src/cli/catalogue/command.ts';
import { COMMANDS } from '../../src/cli/catalogue/commands.ts';
import { parametersOf } from '../../src/cli/catalogue/parameters.ts';
import { OPERATIONS } from '../../src/operations/catalogue';

const FILE = path.resolve(import.meta.dirname, '../../docs/commands.md');
const MARK = '<!-- The rest is generated: npx vitest run --project unit commands-reference -u -->\n';

/** Puts what Markdown would misread in backticks. */
const quoted = (text: string) => text.replace(/\$\{[^}]*\}|\S*[*>]\S*/g, '`$&`');

function sectionOf(command: CatalogueCommand): string {
  const { name, operation, asks, messageLine } = command;
  const parameters = parametersOf(command).map((each) => ({
    ...each,
    typed: [each.name, each.valueName].filter(Boolean).join(' '),
  }));
  const usage = parameters.map(({ typed, required }) => (required ? typed : `[${typed}]`));
  const fields = Object.keys(z.toJSONSchema(operation.result).properties).filter((field) => field !== 'next');
  const json = messageLine ? 'one message a line' : fields.map((field) => `\`${field}\``).join(', ') || '`{}`';
  return [
    `### ${name}`,
    ['```sh', ['jms-workbench', name, ...usage, ...(asks ? ['[--yes]'] : [])].join(' '), '```'].join('\n'),
    [operation.description, operation.embeddedOnly && 'It needs the embedded broker.', describeExits(command)]
      .filter(Boolean)
      .join(' '),
    [
      ...parameters.map(({ typed, description }) => `- \`${typed}\`: ${quoted(description)}`),
      `- \`--json\` prints ${json}`,
    ].join('\n'),
  ].join('\n\n');
}

test('the reference is current', async () => {
  const [byHand] = readFileSync(FILE, 'utf8').split(MARK);
  await expect(`${byHand}${MARK}\n${COMMANDS.map(sectionOf).join('\n\n')}\n`).toMatchFileSnapshot(FILE);
});

test('every operation has a command, except the send of one message, for which there are files', () => {
  const withCommand = new Set(COMMANDS.map(({ operation }) => operation));
  expect(OPERATIONS.filter((operation) => !withCommand.has(operation)).map(({ name }) => name)).toEqual(['send']);
});
