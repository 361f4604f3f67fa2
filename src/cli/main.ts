import { Command } from 'commander';
import { version } from '../../package.json';

/** Runs the jms-workbench command. `argv` is `process.argv`. */
export async function main(argv: string[]): Promise<void> {
  await new Command('jms-workbench').version(version).parseAsync(argv);
}
