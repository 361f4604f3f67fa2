import { Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import type { BrokerFlags } from './broker';

/** Runs the jms-workbench command. `argv` is `process.argv`. Each subcommand loads only its own code. */
export async function main(argv: string[]): Promise<void> {
  const program = new Command('jms-workbench').version(version);

  program
    .command('broker')
    .description('run the embedded broker; prints a line starting "ready" once it listens')
    .option('--data <dir>', 'data folder (default: the one the editor uses)')
    .addOption(new Option('--temporary', 'use an empty data folder, and remove it at the end').conflicts('data'))
    .option('--openwire-port <n>', 'OpenWire port; 0 takes a free one', wholeNumber(0, 65_535), 61_616)
    .option('--stomp-port <n>', 'STOMP port; 0 takes a free one', wholeNumber(0, 65_535), 61_613)
    .option('--no-stomp', 'do not listen for STOMP')
    .option('--host <address>', 'address to listen on; beyond loopback needs JMS_USER and JMS_PASSWORD', '127.0.0.1')
    .option('--dead-letter-prefix <text>', 'give each queue its own dead-letter queue, as in DLQ.orders')
    .option('--dead-letter-suffix <text>', 'the same, as in orders.DLQ')
    .option('--disk-limit <MiB>', 'refuse sends beyond this much on disk (default: 10240)', wholeNumber(1, 2 ** 30))
    .addOption(new Option('--managed').hideHelp())
    .action(async (flags: BrokerFlags) => (await import('./broker')).broker(flags));

  await program.parseAsync(argv);
}

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}
