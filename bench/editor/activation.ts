// The time that VS Code reports for the packed extension. It includes the loading of others that activate with it.
import { test } from '../../test/support/vscode/index.ts';

const WINDOWS = 9;

test('activation', async ({ openWorkbench }) => {
  const times: number[] = [];
  while (times.length < WINDOWS) {
    const workbench = await openWorkbench();
    await workbench.runCommand('Developer: Show Running Extensions');
    const row = workbench.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'JMS Workbench' });
    const text = await row.getByText(/Activation: \d+ms/).innerText({ timeout: 60_000 });
    times.push(Number(/\d+/.exec(text)![0]));
  }
  times.sort((a, b) => a - b);
  console.log(`Activation, median: ${times[WINDOWS >> 1]} ms (${times.join(', ')})`);
});
