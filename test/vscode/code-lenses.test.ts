import assert from 'node:assert/strict';
import { rename, rm, writeFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { formatDestination } from '../../src/jms/destination';
import type { EditorTarget } from '../../src/webview/host/services';
import { SHOP, SOURCES } from '../support/shop';
import { answering, eventually, jms, run, useBroker } from './support/by-hand';
import { ask, click, cursorAfter, inWorkspace, names, picking, source, titlesAt, useShop, where } from './support/code';

const set = (setting: string, value: unknown) =>
  vscode.workspace.getConfiguration().update(setting, value, vscode.ConfigurationTarget.Global);

/** Replaces text without saving, and undoes that after the check. */
async function withEdit(name: string, from: string, to: string, check: () => Promise<unknown>) {
  const editor = await vscode.window.showTextDocument(source(name));
  const { document } = editor;
  const start = document.getText().indexOf(from);
  const range = new vscode.Range(document.positionAt(start), document.positionAt(start + from.length));
  assert.ok(await editor.edit((builder) => builder.replace(range, to)));
  await check().finally(async () => {
    await vscode.window.showTextDocument(document);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  });
}

/** What the message editor is opened with. */
async function editorAfter(work: () => Promise<unknown>) {
  const { panels } = jms();
  let opened: EditorTarget;
  panels.openEditor = (target) => void (opened = target);
  // A click soon after another on the same lens counts as a double click.
  await eventually(async () => (await work(), opened !== undefined || delay(700, false)), true).finally(
    () => delete panels.openEditor,
  );
  return opened;
}

const warningsIn = (name: string) =>
  vscode.languages.getDiagnostics(source(name)).map(({ range, message }) => `${range.start.line + 1}: ${message}`);

describe('The code of a project', () => {
  useBroker();
  useShop();

  it('has a lens with live counts above each place', async () => {
    await vscode.window.showTextDocument(source('Checkout.java'));
    const actions = ['Send', 'Browse', 'Breakpoint', 'Timeline'];
    const lens = (counts: string) => ['$(inbox) shop.elsewhere', ...actions, counts];
    await eventually(() => titlesAt('Checkout.java', 11), lens('not on the broker yet'));
    await run('jms.sendText', { destination: 'shop.elsewhere', text: 'x', copies: 2 });
    await eventually(() => titlesAt('Checkout.java', 11), lens('2 pending · 0 consumers · 2 enqueued'));
    assert.deepEqual(await titlesAt('Checkout.java', 12), ['$(question) unknown destination: System.getenv("QUEUE")']);

    await answering(true, () => run('jms.stopBroker'));
    await eventually(() => titlesAt('Checkout.java', 11), lens('broker stopped'));
    await click('Checkout.java', 11, 'broker stopped');
    await eventually(async () => (await titlesAt('Checkout.java', 11)).at(-1).startsWith('2 pending'), true);
  });

  it('sets one breakpoint from a lens, however often that is clicked, and removes it', async () => {
    await vscode.window.showTextDocument(source('Billing.java'));
    const armed = async () =>
      (await jms().broker.connection.debugging.state()).breakpoints.map((each) => formatDestination(each.destination));
    const target = {
      places: (await jms().code()).placesIn(source('Billing.java')).slice(0, 1),
      action: 'addBreakpoint',
    };
    await Promise.all([run('jms.runLensAction', target), run('jms.runLensAction', target)]);
    assert.deepEqual(await armed(), ['queue://shop.orders']);
    await click('Billing.java', 6, 'Remove Breakpoint');
    assert.deepEqual(await armed(), []);
  });

  it('follows the settings for the profile and for the lenses', async () => {
    await vscode.window.showTextDocument(source('Billing.java'));
    try {
      await set('jms.code.profile', 'other, prod');
      await eventually(async () => (await titlesAt('Billing.java', 12))[0], '$(inbox) prod.refunds');
      await set('jms.code.lenses', false);
      await eventually(() => titlesAt('Billing.java', 12), []);
    } finally {
      await set('jms.code.profile', undefined);
      await set('jms.code.lenses', undefined);
    }
    await eventually(async () => (await titlesAt('Billing.java', 12))[0], '$(inbox) shop.refunds');
  });

  it('takes an unsaved edit of another file at once, keeps it over the disk, and forgets it with its editor', async () => {
    await vscode.workspace.openTextDocument(source('Checkout.java'));
    await withEdit('Queues.java', 'shop.orders', 'shop.edited', async () => {
      assert.equal((await titlesAt('Checkout.java', 9))[0], '$(inbox) shop.edited');
      await writeFile(source('Queues.java').fsPath, SHOP[`${SOURCES}/Queues.java`]);
      await writeFile(source('Later.java').fsPath, SHOP[`${SOURCES}/Billing.java`].replace('Billing', 'Later'));
      await eventually(async () => (await names('Later.java')).length, 3);
      assert.equal((await names('Checkout.java'))[0], 'shop.edited');
    });
    await rm(source('Later.java').fsPath);
    await eventually(() => names('Later.java'), []);
    await eventually(async () => (await names('Checkout.java'))[0], 'shop.orders');
  });

  it('follows folders that another program makes, moves and removes, as a branch switch does', async () => {
    const listener = (n: number) =>
      `import org.springframework.jms.annotation.JmsListener\nclass L${n} {\n  @JmsListener(destination = "branch.${n}")\n  fun on(text: String) {}\n}\n`;
    const found = async (folder: string) =>
      (await jms().code()).places().filter(({ file }) => file.startsWith(`shop/${folder}/`)).length;
    const [first, second] = [inWorkspace('shop/first'), inWorkspace('shop/second')];
    await vscode.workspace.fs.createDirectory(first);
    for (let n = 0; n < 80; n++) await writeFile(vscode.Uri.joinPath(first, `L${n}.kt`).fsPath, listener(n));
    await eventually(() => found('first'), 80);
    await rename(first.fsPath, second.fsPath);
    await eventually(async () => [await found('first'), await found('second')], [0, 80]);
    await rm(second.fsPath, { recursive: true });
    await eventually(() => found('second'), 0);
  });

  it('warns of a near miss and of a queue that is a topic elsewhere, but not of a name with one side', async () => {
    await vscode.window.showTextDocument(source('Checkout.java'));
    const lines = () => warningsIn('Checkout.java').map((text) => Number.parseInt(text));
    await eventually(lines, [10]);
    assert.match(warningsIn('Checkout.java')[0], /Billing.java:12 listens on "shop.refunds"/);
    await withEdit(
      'Checkout.java',
      '"shop.refund"',
      'new org.apache.activemq.command.ActiveMQTopic("shop.refunds")',
      () =>
        eventually(
          () => warningsIn('Checkout.java'),
          ['10: "shop.refunds" is a topic here, but Billing.java:12 listens on a queue of that name.'],
        ),
    );
    await withEdit('Checkout.java', '"shop.refund"', '"shop.refunds"', () => eventually(lines, []));
  });

  it('leads from a name to the other side, and leaves a constant to the extension that knows it', async () => {
    await vscode.window.showTextDocument(source('Checkout.java'));
    const definitions = async (name: string, text: string) =>
      (await ask<(vscode.LocationLink & vscode.Location)[]>('Definition', name, text)).map((each) =>
        where(each.targetUri ?? each.uri, each.targetRange ?? each.range),
      );
    await eventually(() => definitions('Billing.java', 'shop.orders'), ['Checkout.java:9']);
    assert.deepEqual(await definitions('Checkout.java', 'VirtualTopic'), ['Billing.java:17']);
    assert.deepEqual(await definitions('Checkout.java', 'ORDERS'), ['Billing.java:6']);
    const references = await ask<vscode.Location[]>('Reference', 'Billing.java', 'shop.orders');
    assert.deepEqual(references.map(({ uri, range }) => where(uri, range)).sort(), [
      'Billing.java:6',
      'Checkout.java:9',
    ]);

    const java = vscode.languages.registerDefinitionProvider('java', {
      provideDefinition: () => new vscode.Location(source('Queues.java'), new vscode.Position(3, 0)),
    });
    await eventually(() => definitions('Checkout.java', 'ORDERS'), ['Queues.java:4']).finally(() => java.dispose());
    assert.equal(await cursorAfter(() => click('Checkout.java', 9, 'shop.orders')), 'Billing.java:6');
  });

  it('completes names from the code and the broker, written for the language', async () => {
    await run('jms.createQueue', { destination: 'shop.say"hi' });
    await run('jms.createTopic', { destination: 'topic://shop.topic' });
    await vscode.window.showTextDocument(source('Checkout.java'));
    const offered = async (text: string) =>
      (await ask<vscode.CompletionList>('CompletionItem', 'Checkout.java', text)).items
        .filter(
          ({ kind, insertText }) => kind === vscode.CompletionItemKind.Value && /^shop\./.test(insertText as string),
        )
        .map(({ insertText }) => insertText as string);
    await eventually(async () => (await offered('shop.refund')).slice(0, 2), ['shop.orders', 'shop.refunds']);
    const all = await offered('shop.refund');
    assert.ok(all.includes('shop.say\\"hi'));
    assert.ok(!all.includes('shop.topic') && !all.includes('shop.refund'));
    assert.deepEqual(await offered('typo'), []);
  });

  it('opens the editor with a skeleton or the last message, and shows that message in a hover as text', async () => {
    await vscode.window.showTextDocument(source('Billing.java'));
    const { draft } = await editorAfter(() => click('Billing.java', 6, 'Send'));
    assert.equal(draft.destination, 'queue://shop.orders');
    assert.deepEqual(Object.keys(JSON.parse(draft.body.text) as object), ['item', 'quantity']);
    assert.deepEqual(draft.properties, [{ name: '_type', type: 'string', text: 'com.acme.Order' }]);

    const text = '```\n[click](command:jms.stopBroker) <b>';
    await run('jms.sendText', { destination: 'shop.orders', text: 'older' });
    await run('jms.sendText', { destination: 'shop.orders', text });
    const { message } = await editorAfter(() =>
      picking('The last real message', () => click('Billing.java', 6, 'Send')),
    );
    assert.ok(Buffer.from(message.content).includes(text));

    const [hover] = await ask<vscode.Hover[]>('Hover', 'Billing.java', 'shop.orders');
    const { value, isTrusted } = hover.contents[0] as vscode.MarkdownString;
    assert.ok(!isTrusted);
    assert.ok(value.includes('queue://shop.orders · 1 sender in this workspace'), value);
    assert.ok(value.includes(`\`\`\`\`text\n${text}\n\`\`\`\``), value);
  });
});
