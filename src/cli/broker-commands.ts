import { type Command, Option } from 'commander';
import type { BrokerFlags } from './broker';
import { addBrokerOptions, type BrokerOptionFlags } from './broker-options';
import { addConnectOptions } from './connect-options';
import type { McpFlags } from './mcp';
import type { RunFlags } from './run';

/** The commands that run a broker or a server. */
export function addBrokerCommands(program: Command): void {
  const command = program
    .command('broker')
    .description('run the embedded broker; prints a line starting "ready" once it listens')
    .option('--data <dir>', 'data folder (default: the one the editor uses)')
    .addOption(new Option('--temporary', 'use an empty data folder, and remove it at the end').conflicts('data'));
  addBrokerOptions(command)
    .addOption(new Option('--managed').hideHelp())
    .action(async (flags: BrokerFlags) => (await import('./broker')).broker(flags));

  // PowerShell drops the `--`, so the options of `run` end at its command's name in any case.
  addBrokerOptions(program.enablePositionalOptions().command('run').passThroughOptions())
    .description('run a command with a temporary broker on free ports, print the findings, and exit as the command did')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'a program and its arguments; it finds the broker in JMS_URL')
    .option('--fail-on-findings', 'exit with 1 if the command succeeded but there are findings')
    .option('--json', "print the outcome as one JSON object, and the command's own output on standard error")
    .action(async (words: string[], flags: RunFlags) => (await import('./run')).run(words, flags));

  addConnectOptions(program.command('mcp'))
    .description('serve tools for AI agents over standard input and output; read-only unless changes are allowed')
    .option('--allow-changes', 'also offer the tools that send, consume, move, delete or arm faults')
    .action(async (flags: McpFlags) => (await import('./mcp')).mcp(flags));

  addBrokerOptions(program.command('test-kit', { hidden: true })).action(async (flags: BrokerOptionFlags) =>
    (await import('./test-kit')).testKit(flags),
  );
}
