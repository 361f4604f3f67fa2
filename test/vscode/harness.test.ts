import assert from 'node:assert/strict';
import path from 'node:path';
import * as vscode from 'vscode';

describe('The extension host', () => {
  it('activates the extension from this checkout', async () => {
    const extension = vscode.extensions.getExtension('jms-workbench.jms-workbench');
    assert.ok(extension);
    await extension.activate();
    assert.equal(extension.isActive, true);
    assert.equal(path.relative(extension.extensionPath, import.meta.dirname), path.join('test', 'vscode'));
  });

  it('has a per-user folder and broker ports of its own', () => {
    const workspace = vscode.workspace.workspaceFolders[0].uri.fsPath;
    assert.equal(path.relative(workspace, process.env.JMS_WORKBENCH_HOME), path.join('..', 'home'));
    const broker = vscode.workspace.getConfiguration('jms.broker');
    for (const [key, standard] of Object.entries({ openWirePort: 61616, stompPort: 61613 })) {
      assert.ok(broker.get(key) > 0);
      assert.notEqual(broker.get(key), standard);
    }
  });
});
