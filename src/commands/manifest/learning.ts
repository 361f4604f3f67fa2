import { type Feature, inTitle } from './feature';

/** A link to a command whose page opens beside the walkthrough. VS Code ignores its own `toSide:` in a narrow window. */
const beside = (command: string): string => `command:jms.runBeside?${encodeURIComponent(JSON.stringify([command]))}`;

/** A step's picture is media/walkthrough/<id>.md. */
function step(id: string, title: string, paragraphs: string[], ...completionEvents: string[]): object {
  const media = { markdown: `media/walkthrough/${id}.md` };
  return { id, title, description: paragraphs.join('\n'), media, completionEvents };
}

export const learning = {
  commands: {
    'jms.getStarted': { title: 'Get Started', menus: inTitle('jms.explorer', '8_learn@1') },
    'jms.newExampleProject': {
      title: 'New Example Project',
      menus: inTitle('jms.explorer', '8_learn@2'),
    },
    'jms.runExperiment': { title: 'Run Experiment', menus: inTitle('jms.explorer', '8_learn@3') },
    'jms.runExampleProducer': { title: 'Run Example Producer' },
    'jms.runExampleConsumer': { title: 'Run Example Consumer' },
    'jms.runBeside': { title: 'Run Beside the Walkthrough', palette: false },
  },
  contributes: {
    walkthroughs: [
      {
        id: 'jms.getStarted',
        title: 'Get Started with JMS Workbench',
        description: 'From no broker to your first Java message, and then a look inside.',
        steps: [
          step(
            'start',
            'Start the broker',
            [
              'It stands in for ActiveMQ on this machine. There is nothing to install.',
              '[Start Broker](command:jms.startBroker)',
            ],
            'onContext:jms.brokerRuns',
            'onCommand:jms.startBroker',
          ),
          step(
            'example',
            'Get a Java program',
            [
              'Write a small Maven project that already points at your broker.',
              '[New Example Project](command:jms.newExampleProject)',
              'For an application of your own, [copy the broker URL](command:jms.copyBrokerUrl).',
            ],
            'onContext:jms.exampleWritten',
          ),
          step(
            'send',
            'Send your first messages',
            [
              'The producer sends five orders. It needs a JDK 17 or later and Maven.',
              '[Run Producer](command:jms.runExampleProducer)',
            ],
            'onCommand:jms.runExampleProducer',
          ),
          step(
            'browse',
            'Look at them, then receive them',
            [
              'Browsing shows every header, property and body, and consumes nothing.',
              `[Browse Messages](${beside('jms.browse')})`,
              'Then [run the consumer](command:jms.runExampleConsumer) and watch the queue empty.',
            ],
            'onCommand:jms.browse',
            "onContext:jms.ranBeside == 'jms.browse'",
          ),
          step(
            'timeline',
            'See what happened',
            [
              'Every send, delivery, acknowledgement and commit, and the history of any message.',
              `[Show Timeline](${beside('jms.showTimeline')})`,
            ],
            'onCommand:jms.showTimeline',
            "onContext:jms.ranBeside == 'jms.showTimeline'",
          ),
          step(
            'experiments',
            'Try the classic puzzles',
            [
              'Transactions, acknowledgements, redelivery and restarts, step by step.',
              `[Run Experiment](${beside('jms.runExperiment')})`,
            ],
            'onCommand:jms.runExperiment',
            "onContext:jms.ranBeside == 'jms.runExperiment'",
          ),
        ],
      },
    ],
  },
} satisfies Feature;
