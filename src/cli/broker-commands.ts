import { type Command, Option } from 'commander';
import type { BrokerFlags } from './broker';
import { addBrokerOptions } from './broker-options';

/** The commands that run a broker. */
export function addBrokerCommands(program: Command): void {
  const command = program
    .command('broker')
    .description('run the embedded broker; prints a line starting "ready" once it listens')
    .option('--data <dir>', 'data folder (default: the one the editor uses)')
    .addOption(new Option('--temporary', 'use an empty data folder, and remove it at the end').conflicts('data'));
  addBrokerOptions(command)
    .addOption(new Option('--managed').hideHelp())
    .action(async (flags: BrokerFlags) => (await import('./broker')).broker(flags));
}
