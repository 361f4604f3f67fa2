import { Command } from 'commander';
import { version } from '../../package.json';
import { addBrokerCommands } from './broker-commands';
import { addConfigCommand } from './config-command';
import { addLinksCommand } from './links-command';
import { fail } from './terminal';

/** Runs the jms-workbench command. `argv` is `process.argv`. */
export async function main(argv: string[]): Promise<void> {
  const program = new Command('jms-workbench').version(version);
  addBrokerCommands(program);
  addConfigCommand(program);
  addLinksCommand(program);
  // The version and the commands above start without loading the catalogue.
  if (!['--version', '-V', ...program.commands.map((command) => command.name())].includes(argv[2]!)) {
    (await import('./catalogue')).addCatalogueCommands(program, argv[2]);
  }
  await program.parseAsync(argv).catch(fail);
}
