import type { Command } from 'commander';
import type { LinksFlags } from './links';

export function addLinksCommand(program: Command): void {
  program
    .command('links')
    .description('list the places in Java, Kotlin and XML source that send or listen')
    .argument('<folder>', 'a project, or a folder of projects')
    .option('--json', 'print one JSON array')
    .action(async (folder: string, flags: LinksFlags) => (await import('./links')).printLinks(folder, flags));
  // The editor runs this in a worker thread: see project/links/client.ts.
  program
    .command('links-worker <folder>', { hidden: true })
    .action(async (folder: string) => (await import('../project/links/worker')).serve(folder));
}
