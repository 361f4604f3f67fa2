// Runs inside the extension host, so its figures include whatever the other extensions there do.
import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { eventually, jms } from '../../test/vscode/support/by-hand';

const FILES = 5000;
const EDITS = 21;

/** Every tenth class listens on one queue and sends to the next. All have about 100 lines. */
function classOf(n: number): string {
  const methods = Array.from(
    { length: 20 },
    (_, m) => `  int sum${m}(int a, int b) {\n    int c = a * ${m};\n    return c + b;\n  }\n`,
  );
  const messaging = `  private JmsTemplate jms;
  @JmsListener(destination = "queue.${n}")
  void on(String text) {
    jms.convertAndSend("queue.${n + 10}", text);
  }
`;
  const imports =
    'import org.springframework.jms.annotation.JmsListener;\nimport org.springframework.jms.core.JmsTemplate;\n';
  const [head, members] = n % 10 === 0 ? [imports, messaging] : ['', ''];
  return `package p${n % 50};\n${head}public class C${n} {\n${members}${methods.join('\n')}}\n`;
}

async function longestBlock(work: () => Promise<unknown>): Promise<number> {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await work();
  delay.disable();
  return Math.round(delay.max / 1e6);
}

it(`the lenses, with ${FILES} source files`, async function () {
  this.timeout(120_000);
  const workspace = vscode.workspace.workspaceFolders![0]!.uri.fsPath;
  // The files are written beside the workspace, so that the watcher's reports of them are not measured.
  const prepared = path.join(workspace, '..', 'prepared');
  for (let n = 0; n < FILES; n++) {
    if (n < 50) await mkdir(path.join(prepared, `p${n}`), { recursive: true });
    await writeFile(path.join(prepared, `p${n % 50}`, `C${n}.java`), classOf(n));
  }
  await rename(prepared, path.join(workspace, 'src'));
  await vscode.extensions.getExtension('jms-workbench.jms-workbench')!.activate();
  // A window that has just opened is busy for a while.
  await sleep(10_000);

  const started = performance.now();
  const indexing = await longestBlock(() => jms().code());
  const took = Math.round(performance.now() - started);
  const places = (await jms().code()).places().length;
  console.log(`Indexing ${FILES} files with ${places} places: ${took} ms; longest block: ${indexing} ms`);

  const editor = await vscode.window.showTextDocument(vscode.Uri.file(path.join(workspace, 'src', 'p0', 'C0.java')));
  const { document } = editor;
  const hasLens = async (name: string): Promise<boolean> =>
    (await vscode.commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', document.uri)).some(
      ({ command }) => command!.title.endsWith(name),
    );
  await eventually(() => hasLens('queue.0'), true);
  await sleep(2000);
  const times: number[] = [];
  const editing = await longestBlock(async () => {
    for (let count = 1; count <= EDITS; count++) {
      const at = document.positionAt(document.getText().indexOf('queue.0') + 'queue.0'.length);
      await editor.edit((builder) => builder.insert(at, 'x'));
      const edited = performance.now();
      if (!(await hasLens(`queue.0${'x'.repeat(count)}`))) throw new Error('The lens has the old name.');
      times.push(Math.round(performance.now() - edited));
      // Long enough for the warnings to be worked out too.
      await sleep(600);
    }
  });
  times.sort((a, b) => a - b);
  console.log(
    `From an edit to its new lenses: median ${times[EDITS >> 1]} ms, longest ${times.at(-1)} ms; longest block: ${editing} ms`,
  );
  await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
});
