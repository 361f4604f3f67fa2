import { expect, test } from '../support/vscode';

test('deleting asks only what can be done, and clears what is in the way', async ({ workbench }) => {
  const { tree, dialog, quickInput } = workbench;
  await workbench.runCommand('JMS: Start Broker');
  await workbench.openSideBar();
  await expect(tree.row('Queues')).toBeVisible();

  for (const name of ['audit', 'billing', 'claims']) {
    await workbench.runCommand('JMS: Create Durable Subscription');
    await quickInput.enter('prices', /Pick a topic/);
    await quickInput.enter('shop', /The client id/);
    await quickInput.enter(name, /The name of the subscription/);
    await quickInput.enter('', /selector/i);
    await expect(tree.row(name)).toBeVisible();
  }
  await tree.inlineAction('Topics', 'Create Topic');
  await quickInput.enter('prices', 'The name of the topic');
  await expect(workbench.toast('topic://prices already exists')).toBeVisible();

  await tree.row('audit').click({ modifiers: ['ControlOrMeta'] });
  await tree.row('billing').click({ modifiers: ['ControlOrMeta'] });
  await tree.contextAction('billing', 'Remove Durable Subscription');
  await expect(dialog.box).toContainText('audit of client shop and billing of client shop');
  await dialog.choose('Remove');
  await expect(tree.row('audit')).toBeHidden();
  await expect(tree.row('billing')).toBeHidden();

  await tree.contextAction('prices', 'Send Text');
  await quickInput.enter('tea 3.20', /outside any transaction/);
  await expect(tree.row('claims')).toContainText('1 pending');
  await tree.contextAction('prices', 'Delete Destination');
  await expect(dialog.box).toContainText('This deletes 1 message.');
  await expect(dialog.box).toContainText('It first removes the durable subscription claims of client shop.');
  await workbench.screenshot('delete-topic');
  await dialog.choose('Delete');
  await expect(tree.row('claims')).toBeHidden();
  await expect(tree.row('prices')).toBeHidden();

  await workbench.runCommand('JMS: Delete Destination');
  await quickInput.enter('queue://typo');
  await expect(workbench.toast('queue://typo does not exist')).toBeVisible();
});
