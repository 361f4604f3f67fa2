import { Command } from 'commander';
import { version } from '../../package.json';
import { addBrokerCommands } from './broker-commands';
import type { BrowseFlags } from './browse';
import { addConnectOptions } from './connect-options';
import type { ExportFlags } from './export';
import type { FlowFlags } from './flow';
import type { InspectFlags } from './inspect';
import type { ListFlags } from './list';
import type { SendFlags } from './send';
import { fail } from './terminal';

/** Runs the jms-workbench command. `argv` is `process.argv`. Each subcommand loads only its own code. */
export async function main(argv: string[]): Promise<void> {
  const program = new Command('jms-workbench').version(version);

  addBrokerCommands(program);

  addConnectOptions(program.command('list'))
    .description('list queues, topics and durable subscriptions with their counts')
    .option('--json', 'print one JSON object, with null for what the broker does not tell')
    .action(async (flags: ListFlags) => (await import('./list')).list(flags));

  addConnectOptions(program.command('browse'))
    .description("print a queue's messages without consuming them")
    .argument('<destination>', 'a queue, as in orders or queue://orders')
    .option('--selector <selector>', 'a JMS message selector')
    .option('--json', 'print one whole message a line')
    .action(async (destination: string, flags: BrowseFlags) => (await import('./browse')).browse(destination, flags));

  addConnectOptions(program.command('export'))
    .description("write a queue's messages to a message file without consuming them; exits with 3 if incomplete")
    .argument('<destination>', 'a queue, as in orders or queue://orders')
    .argument('<file>', 'as in orders.jms.yaml')
    .option('--selector <selector>', 'a JMS message selector')
    .option('--force', 'replace the file if it exists')
    .action(async (queue: string, file: string, flags: ExportFlags) =>
      (await import('./export')).exportQueue(queue, file, flags),
    );

  addConnectOptions(program.command('send'))
    .description('check a whole file, then send its messages; exits with 2 for a bad file, 3 if incomplete')
    .argument('<file>', 'a *.jms.yaml file, a JMSToolBox template or a dump of the tool "a"')
    .option('--to <destination>', "send every message here, in place of the file's destinations")
    .option('--check', 'only check the file; needs no broker')
    .action(async (file: string, flags: SendFlags) => (await import('./send')).send(file, flags));

  program
    .command('inspect')
    .description("print the embedded broker's open transactions and findings")
    .option('--data <dir>', 'data folder (default: the one the editor uses)')
    .option('--json', 'print one JSON object')
    .action(async (flags: InspectFlags) => (await import('./inspect')).inspect(flags));

  program
    .command('flow')
    .description(
      'print the chain of messages that one order led to in the embedded broker; exits with 1 if there is none',
    )
    .argument('<text>', 'a message id, correlation id, trace id, property value or body text')
    .option('--pick <id>', 'which flow to print, if the text is in several')
    .option('--data <dir>', 'data folder (default: the one the editor uses)')
    .option('--json', 'print one JSON object')
    .action(async (text: string, flags: FlowFlags) => (await import('./flow')).flow(text, flags));

  await program.parseAsync(argv).catch(fail);
}
