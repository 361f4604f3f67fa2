// The map of a small shop, which goes to the docs, and one of 200 destinations.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { compile, startJvm } from '../support/java.ts';
import { MapPage } from '../support/map-page.ts';
import { jarsOf } from '../support/maven.ts';
import { message, prepare } from '../support/pages.ts';
import type { Program } from '../support/program.ts';
import { expect, test, themes } from '../support/vscode/index.ts';
import { saveForDocs } from './support.ts';

const SERVICES = 'shop cart catalog pricing stock billing payments fraud shipping customs mailer audit'.split(' ');
const EVENTS = 'created changed cancelled approved rejected expired retried archived imported exported'.split(' ');

/** Twelve services that send to 200 queues. Most queues go to one of the next services, and some far back. */
function largeSystem(): Record<string, string> {
  const members = SERVICES.map((): string[] => []);
  for (let number = 0; number < 200; number++) {
    const from = number % SERVICES.length;
    const round = Math.floor(number / SERVICES.length);
    const name = `${SERVICES[from]}.${round < 10 ? 'order' : 'customer'}.${EVENTS[round % 10]}`;
    members[from]!.push(`void send${number}() { jms.convertAndSend("${name}", ""); }`);
    const to = (from + (number % 11 === 0 ? 7 : 1 + (round % 2))) % SERVICES.length;
    if (number % 7 > 0) members[to]!.push(`@JmsListener(destination = "${name}") void on${number}(String text) {}`);
  }
  const imports = 'import org.springframework.jms.annotation.*;\nimport org.springframework.jms.core.*;';
  return Object.fromEntries(
    SERVICES.flatMap((service, index) => [
      [`${service}/pom.xml`, '<project/>'],
      [
        `${service}/src/main/java/Main.java`,
        `${imports}\nclass Main {\nJmsTemplate jms;\n${members[index]!.join('\n')}\n}`,
      ],
    ]),
  );
}

const queue = (name: string) => `session.createQueue("${name}")`;
const topic = (name: string) => `session.createTopic("${name}")`;
const send = (to: string) =>
  `try (var out = session.createProducer(${to})) { out.send(session.createTextMessage("{}")); }`;
const listen = (on: string, work = '') => `session.createConsumer(${on}).setMessageListener(message -> {
  try { ${work} message.acknowledge(); } catch (JMSException failure) { throw new RuntimeException(failure); }
});`;

/** What each service of a shop does. The warehouse misspells a queue, and some refunds fail. */
const SHOP = {
  Shop: `for (int n = 0; ; n++) {
    ${send(topic('orders'))}
    if (n % 9 == 0) ${send(queue('refunds'))}
    Thread.sleep(80);
  }`,
  Billing: listen(topic('orders'), send(queue('invoices'))),
  Warehouse: listen(topic('orders'), send(queue('shiping'))),
  Refunds: listen(
    queue('refunds'),
    `if (message.getJMSMessageID().hashCode() % 5 == 0) throw new JMSException("No account"); ${send(queue('receipts'))}`,
  ),
  Accounting: listen(queue('invoices')) + listen(queue('receipts')),
  Carrier: listen(queue('shipping'), send(topic('tracking'))),
  Mailer: listen(topic('tracking')),
  Analytics: listen(topic('orders')),
};

const shopFiles = Object.entries(SHOP).flatMap(([name, work]) => [
  [`${name.toLowerCase()}/pom.xml`, '<project/>'],
  [
    `${name.toLowerCase()}/src/main/java/${name}.java`,
    `import jakarta.jms.*;
public class ${name} {
  public static void main(String[] args) throws Exception {
    Connection connection = new org.apache.activemq.ActiveMQConnectionFactory(args[0]).createConnection();
    Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    connection.start();
    System.out.println("ready");
    ${work}
  }
}`,
  ],
]);

test('the map of a running shop in all themes', async ({ openWorkbench }) => {
  const workbench = await openWorkbench({ files: Object.fromEntries(shopFiles) });
  await workbench.page.setViewportSize({ width: 1600, height: 600 });
  await workbench.runCommand('JMS: Start Broker');
  await workbench.runCommand('View: Close Primary Side Bar');
  await workbench.runCommand('JMS: Show System Map');
  const map = new MapPage(workbench);
  await map.ready();
  await expect(map.nodes.first()).toContainText('never seen', { timeout: 60_000 });
  const classPath = await compile(workbench.workspace, await jarsOf('test/java', 'jakarta'));
  // One service's code is not in the workspace, and another service does not run.
  rmSync(path.join(workbench.workspace, 'analytics'), { recursive: true });
  const running = Object.keys(SHOP).filter((name) => name !== 'Mailer');
  const url = `${workbench.brokerUrl}?jms.redeliveryPolicy.maximumRedeliveries=0`;
  const services: Program[] = [];
  try {
    for (const name of running.toReversed()) {
      services.push(startJvm(classPath, name, [url]));
      await services.at(-1)!.ready(/^ready/);
    }
    await expect(map.node('shiping, queue')).toContainText(/\d{3} pending.*\/s/, { timeout: 60_000 });
    await expect(map.node('ActiveMQ.DLQ, queue')).toBeAttached({ timeout: 60_000 });
    await map.button('Fit').click();
    await workbench.page.mouse.move(0, 0);
    for (const theme of themes) {
      await workbench.setTheme(theme);
      await expect(map.frame.locator('body')).toContainClass(`vscode-${theme}`);
      await workbench.screenshot(`map-${theme}`);
      if (theme === 'dark') await saveForDocs(workbench, 'map');
    }
  } finally {
    await Promise.all(services.map((service) => service.kill()));
  }
});

test('a map of 200 destinations', async ({ openWorkbench }) => {
  const workbench = await openWorkbench({ files: largeSystem() });
  await workbench.page.setViewportSize({ width: 1440, height: 900 });
  await workbench.runCommand('View: Close Primary Side Bar');
  await workbench.runCommand('JMS: Show System Map');
  const map = new MapPage(workbench);
  await map.ready();
  await expect(map.summary).toHaveText('12 applications, 200 destinations');
  await workbench.screenshot('map-200');
  await map.button('Fit').click();
  await workbench.screenshot('map-200-whole');
  await map.node('billing, application').press('Enter');
  await expect(map.nodes).not.toHaveCount(212);
  await workbench.screenshot('map-200-neighbours');
  await map.button('Show All').click();
  await map.filter.fill('order.rejected');
  await expect(map.nodes).toHaveCount(24);
  await workbench.page.setViewportSize({ width: 900, height: 700 });
  await workbench.screenshot('map-200-filtered');
});

test('one client with 200 queues, and no code', async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1440, height: 900 });
  const { peer } = await prepare(workbench);
  const session = await peer.messaging.openSession({ mode: 'transacted', clientId: 'importer' });
  for (let number = 1; number <= 200; number++) await session.send(message(`store.${number}.prices`, 'tea'));
  await session.commit();
  await session.close();
  await workbench.tree.contextAction(workbench.tree.row(/Embedded/), 'Show System Map');
  const map = new MapPage(workbench);
  await map.ready();
  await expect(map.summary).toHaveText('1 application, 200 destinations');
  await workbench.screenshot('map-grid');
  await map.button('Fit').click();
  await workbench.screenshot('map-grid-whole');
});
