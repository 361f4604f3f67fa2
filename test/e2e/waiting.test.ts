import { startJavaClients } from '../support/java-clients.ts';
import { prepare } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';

test.use({ shareWindow: true });
test.describe.configure({ timeout: 240_000 });

test('a queue says why its messages wait, from the palette and from its row', async ({ workbench }) => {
  const { tree, dialog, quickInput } = workbench;
  await prepare(workbench);
  const java = await startJavaClients();
  try {
    const url = `${workbench.brokerUrl}?jms.redeliveryPolicy.initialRedeliveryDelay=600000`;
    const mailer = await java.connect(url, 'mailer', 'SESSION_TRANSACTED');
    await mailer.sendMany('mail', 3);
    await mailer.send('unread', 'x');
    await mailer.call('commit');
    await mailer.consume('mail');
    await mailer.receive();
    await mailer.call('rollback');

    await workbench.runCommand('JMS: Why Is It Waiting?');
    await quickInput.pick('unread');
    await expect(dialog.box).toContainText('No consumer is reading queue://unread');
    await dialog.choose('Cancel');

    await expect(tree.row('A redelivery delay holds up other messages')).toBeVisible({ timeout: 15_000 });
    await tree.contextAction('mail', 'Why Is It Waiting?');
    await expect(dialog.box).toContainText(/Behind another message's redelivery.*nonBlockingRedelivery=true/s);
    await workbench.screenshot('why-waiting');
    await dialog.choose('Show Message History');
    await expect(workbench.tab('Timeline')).toBeVisible();
  } finally {
    await java.stop();
  }
});
