import type { Command } from 'commander';
import { addDefine } from './broker-options';
import type { ConfigFlags } from './config';

export function addConfigCommand(program: Command): void {
  program
    .command('config')
    .description(
      'say what the broker applies of an activemq.xml or broker.xml; exits with 2 if it would not start with it',
    )
    .argument('<file>', "Classic's activemq.xml or Artemis's broker.xml")
    .option('--define <NAME=VALUE>', 'a value for ${NAME} in the file; can be repeated', addDefine)
    .option('--json', 'print one JSON object')
    .action(async (file: string, flags: ConfigFlags) => (await import('./config')).config(file, flags));
}
