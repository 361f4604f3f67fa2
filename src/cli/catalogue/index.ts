import { type Command, Option } from 'commander';
import { listOf } from '../../jms/wording';
import { InputError } from '../../operations/catalogue';
import type { Target } from '../../operations/connections/open';
import { EXIT } from '../exit-codes';
import type { CatalogueCommand } from './command';
import { COMMANDS } from './commands';
import { addConnectOptions } from '../connect-options';
import { execute } from './execute';
import { parametersOf } from './parameters';
import { GROUPS } from './testing-commands';

/** Adds the commands that begin with the word that was typed. If none does, the help or the error needs all. */
export function addCatalogueCommands(program: Command, typed?: string): void {
  const named = COMMANDS.filter(({ name }) => name.split(' ')[0] === typed);
  for (const each of named.length > 0 ? named : COMMANDS) {
    const [first, second] = each.name.split(' ') as [string, string?];
    const parent =
      second === undefined
        ? program
        : (program.commands.find((group) => group.name() === first) ??
          program.command(first).description(GROUPS[first]!));
    declare(parent.command(second ?? first), each);
  }
}

function declare(command: Command, declared: CatalogueCommand): void {
  const { operation, asks, messageLine } = declared;
  const summary = /^.*?(?=\.(\s|$))/.exec(operation.description)?.[0] ?? operation.description;
  command.summary(summary[0]!.toLowerCase() + summary.slice(1));
  command.description([operation.description, describeExits(declared)].filter(Boolean).join(' '));

  const parameters = parametersOf(declared).map((parameter, index) => {
    const { name, valueName, positional, required, repeated, description } = parameter;
    if (positional) {
      command.argument(required ? `<${name.toLowerCase()}>` : `[${name.toLowerCase()}]`, description);
      return { ...parameter, typed: (): unknown => command.processedArgs[index] };
    }
    const option = new Option(valueName ? `${name} <${valueName}>` : name, description);
    if (repeated) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
    command.addOption(option);
    return { ...parameter, typed: (): unknown => command.getOptionValue(option.attributeName()) };
  });
  // A script may give --yes to any command that changes something, whether or not it would ask.
  if (operation.effect !== 'none') command.addOption(new Option('--yes', 'do not ask').hideHelp(!asks));
  command.option('--json', messageLine ? 'print one whole message a line' : 'print one JSON object');
  addConnectOptions(command, operation);

  command.action(async () => {
    try {
      const given = parameters.filter(({ typed }) => typed() !== undefined);
      const input = Object.fromEntries(given.map(({ field, typed, toJson }) => [field, toJson(typed())]));
      await execute(declared, input, command.opts<Target & { json?: boolean; yes?: boolean }>());
    } catch (error) {
      if (!(error instanceof InputError)) throw declared.explain?.(error) ?? error;
      const name = parameters.find(({ field }) => field === error.argument.split('.')[0])?.name ?? error.argument;
      throw new Error(`${name}: ${error.problem}`, { cause: error });
    }
  });
}

/** A sentence on the exit codes that are particular to a command, if it has any. */
export function describeExits({ exits }: CatalogueCommand): string | undefined {
  const cases = Object.entries(exits ?? {}).map(([name, when]) => `with ${EXIT[name as keyof typeof EXIT]} ${when}`);
  return exits && `It exits ${listOf(cases)}.`;
}
