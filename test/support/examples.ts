import path from 'node:path';
import { root } from './cache.ts';
import { compile, startJvm } from './java.ts';
import { jarsOf } from './maven.ts';
import type { Program } from './program.ts';

type Example = 'examples' | 'examples/spring-boot' | 'examples/order-flow';

export async function exampleClassPath(project: Example, profile?: 'artemis'): Promise<string> {
  const sources = path.join(root, project, 'src/main');
  const classes = await compile(path.join(sources, 'java'), await jarsOf(project, profile));
  return [path.join(sources, 'resources'), classes].join(path.delimiter);
}

/** Sends `{"id":1,"item":"tea"}` and so on, and returns a line "Sent ..." for each. */
export async function runExampleProducer(url: string, queue = 'orders', count = 5): Promise<string[]> {
  return startJvm(await exampleClassPath('examples'), 'example.Producer', [url, queue, `${count}`]).finish();
}

/** Prints a line "Received ..." for each message, and ends once the queue has stayed empty. */
export async function startExampleConsumer(url: string, queue = 'orders', idleSeconds = 3): Promise<Program> {
  return startJvm(await exampleClassPath('examples'), 'example.Consumer', [url, queue, `${idleSeconds}`]);
}

export async function runExampleConsumer(url: string, queue?: string): Promise<string[]> {
  return (await startExampleConsumer(url, queue)).finish();
}

/** Starts the Spring Boot shop and returns once it serves HTTP on the port. */
export async function startSpringExample(url: string, httpPort: number, profile?: 'artemis'): Promise<Program> {
  const args = [`--BROKER_URL=${url}`, `--server.port=${httpPort}`];
  const shop = startJvm(await exampleClassPath('examples/spring-boot', profile), 'shop.ShopApplication', args);
  await shop.ready(/Started ShopApplication/);
  return shop;
}

/** A value of the property `bugs` of examples/order-flow. */
export type Bug =
  | 'ships-twice'
  | 'misspelled-queue'
  | 'virtual-topic-as-queue'
  | 'dotted-consumer-name'
  | 'topic-concurrency'
  | 'late-reply'
  | 'starved-poller'
  | 'redelivery-delay'
  | 'poison-message';

/**
 * Starts the application of six listeners, and returns as it begins to place order-1001, order-1002 and so on.
 * It prints a line such as "Shipped order-1001" for each step, and runs until it is killed.
 */
export async function startOrderFlow(url: string, bugs: Bug[] = [], orders = 5): Promise<Program> {
  const args = [`--BROKER_URL=${url}`, `--bugs=${bugs.join()}`, `--orders=${orders}`];
  const application = startJvm(await exampleClassPath('examples/order-flow'), 'orders.OrderFlowApplication', args);
  await application.ready(/Started OrderFlowApplication/);
  return application;
}
