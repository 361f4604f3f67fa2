import { Argument, InvalidArgumentError, program } from 'commander';
import { commandPartNames, measureCommands } from './commands.ts';
import { compare, figureNames } from './compare.ts';
import { measureConfigStart } from './config-start.ts';
import { editorPartNames, measureEditor } from './editor.ts';
import { measureHistory } from './history.ts';
import { measureKit } from './kit.ts';
import { measureMcp } from './mcp.ts';
import { describeMachine } from './measure.ts';
import { measurePriorities } from './priorities.ts';
import { measureScale, partNames } from './scale.ts';
import { measureReplies, measureSelectorConsumers, selectorKinds } from './selecting.ts';
import { soak } from './soak.ts';
import { measureWide, wideCaseNames } from './wide.ts';
import { measureStarts } from './starts.ts';

function positive(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

program.name('npm run bench --').hook('preAction', () => console.log(`${describeMachine()}\n`));

for (const [name, against, description] of [
  ['compare', 'classic', 'our broker and ActiveMQ with KahaDB, in alternating pairs (the default)'],
  ['artemis', 'artemis', "our broker and Artemis, with Artemis's client, in alternating pairs"],
] as const) {
  program
    .command(name, { isDefault: name === 'compare' })
    .description(description)
    .addArgument(new Argument('[figures...]', 'all, unless given').choices(figureNames))
    .option('--pairs <count>', 'runs of each broker', positive, 5)
    .option('--seconds <seconds>', 'how long each figure is measured in a run', positive, 1.8)
    .action((figures, options) => compare(against, figures.length > 0 ? figures : figureNames, options));
}

program
  .command('wide')
  .description('everyday jobs through each protocol, beside ActiveMQ and Artemis, and the largest message')
  .addArgument(new Argument('[cases...]', 'all, unless given').choices(wideCaseNames))
  .option('--scale <factor>', 'multiplies the number of messages, and with it of queues and groups', positive, 1)
  .option('--pairs <count>', 'runs of each case on each broker', positive, 5)
  .option('--alone', 'only our broker')
  .action((cases, options) => measureWide(cases.length > 0 ? cases : wideCaseNames, options));

program
  .command('scale')
  .description('our broker with a large backlog or many clients, and with a tenth of that')
  .addArgument(new Argument('[parts...]', 'all, unless given').choices(partNames))
  .option('--messages <count>', 'the full size; a crowd has one connection per 2,000', positive, 1_000_000)
  .action((parts, options) => measureScale(parts.length > 0 ? parts : partNames, options.messages));

program
  .command('history')
  .description('what the debugger costs the broker, and how long the search for a flow takes')
  .option('--pairs <count>', 'runs with and without them', positive, 9)
  .action((options) => measureHistory(options.pairs));

program
  .command('starts')
  .description("the broker's start and its first message, and the short commands")
  .option('--rounds <count>', 'runs of each', positive, 11)
  .action((options) => measureStarts(options.rounds));

program
  .command('config')
  .description('the start with an activemq.xml, ours and ActiveMQ')
  .option('--pairs <count>', 'runs of each broker', positive, 5)
  .action((options) => measureConfigStart(options.pairs));

program
  .command('selectors')
  .description('100 consumers with selectors on one queue, beside ActiveMQ')
  .addArgument(new Argument('[kinds...]', 'all, unless given').choices(selectorKinds))
  .option('--messages <count>', 'the size of the queue', positive, 30_000)
  .action((kinds, options) => measureSelectorConsumers(kinds.length > 0 ? kinds : selectorKinds, options.messages));

program
  .command('replies')
  .description('a reply by correlation id behind 150, 20,000 and 100,000 others, through each protocol')
  .action(measureReplies);

program
  .command('priorities')
  .description('a queue in priority order: persistent across a kill, non-persistent and mixed')
  .option('--messages <count>', 'the size of the queue', positive, 1_000_000)
  .action((options) => measurePriorities(options.messages));

program
  .command('commands')
  .description('the command line on many messages, on large ones, and past each limit')
  .addArgument(new Argument('[parts...]', 'many and large, unless given').choices(commandPartNames))
  .option('--messages <count>', 'how many are many', positive, 100_000)
  .action((parts, options) => measureCommands(parts.length > 0 ? parts : ['many', 'large'], options.messages));

program
  .command('kit')
  .description('the test kit beside ActiveMQ, embedded in the JVM and as a process')
  .option('--rounds <count>', 'JVMs for each broker', positive, 3)
  .option('--messages <count>', 'the size of the large test', positive, 10_000)
  .action((options) => measureKit(options.rounds, options.messages));

program
  .command('mcp')
  .description('each MCP tool over standard input and output, on a large system and on a tenth of it')
  .option('--queues <count>', 'the size of the large one', positive, 2000)
  .action((options) => measureMcp(options.queues));

// These two bundle a part of the product as they load.
program
  .command('links')
  .description('the index of 5,000 source files, and edits in them')
  .action(async () => (await import('./links.ts')).measureLinks());

program
  .command('dead-letters')
  .description('3,000 dead letters read, grouped, patched and retried, on our broker and on ActiveMQ')
  .action(async () => (await import('./dead-letters.ts')).measureDeadLetters());

program
  .command('editor')
  .description('activation, idle CPU, the tree under full load, the code lenses and each screen, in a real VS Code')
  .addArgument(new Argument('[parts...]', 'all, unless given').choices(editorPartNames))
  .action((parts) => measureEditor(parts.length > 0 ? parts : editorPartNames));

program
  .command('soak')
  .description('a long, mixed load with much churn: whether memory and disk use stay flat, and nothing is lost')
  .option('--minutes <minutes>', 'how long', positive, 60)
  .option('--rate <rounds>', 'how often each of its jobs runs in a second', positive, 2)
  .action((options) => soak(options.minutes, options.rate));

await program.parseAsync();
