import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { browse, eventually, useBroker } from './support/by-hand';

/** Opens a file of three messages for the queue, and returns the Send lenses as they are before any edit. */
async function open(queue: string) {
  const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, `${queue}.jms.yaml`);
  const text = ['first', 'second', 'third'].map((body) => `to: ${queue}\ntext: ${body}\n`).join('---\n');
  await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
  const editor = await vscode.window.showTextDocument(uri);
  let sends: vscode.Command[] = [];
  await eventually(async () => {
    const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);
    sends = lenses.map(({ command }) => command).filter(({ title }) => title.includes('Send to'));
    return sends.length;
  }, 3);
  const edit = async (change: (builder: vscode.TextEditorEdit) => void) => {
    assert.ok(await editor.edit(change));
    await editor.document.save();
  };
  return { edit, click: (at: number) => vscode.commands.executeCommand(sends[at].command, ...sends[at].arguments) };
}

describe('A Send lens that was drawn before an edit', () => {
  useBroker();

  it('sends its own message, as edited, after one was added above', async () => {
    const { edit, click } = await open('lens.added');
    await edit((builder) => {
      builder.insert(new vscode.Position(2, 0), '---\nto: lens.added\ntext: new\n');
      builder.insert(new vscode.Position(4, 12), ' edited');
    });
    await click(1);
    assert.deepEqual(await browse('lens.added'), ['second edited']);
  });

  it('sends nothing if its message was deleted, and the others send theirs', async () => {
    const { edit, click } = await open('lens.deleted');
    await edit((builder) => builder.delete(new vscode.Range(0, 0, 3, 0)));
    await click(0);
    await click(2);
    await click(1);
    assert.deepEqual(await browse('lens.deleted'), ['third', 'second']);
  });

  it('sends nothing if a message was pasted right where it stands', async () => {
    const { edit, click } = await open('lens.pasted');
    await edit((builder) => builder.insert(new vscode.Position(3, 0), 'to: lens.pasted\ntext: new\n---\n'));
    await click(1);
    await click(2);
    assert.deepEqual(await browse('lens.pasted'), ['third']);
  });
});
