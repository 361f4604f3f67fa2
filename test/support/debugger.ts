// Page objects for the timeline and the experiments, and Java applications to drive line by line.
import { expect } from '@playwright/test';
import { startJava } from './java.ts';
import { Viewer } from './pages.ts';
import type { Workbench } from './vscode/index.ts';

export class Timeline extends Viewer {
  readonly grid = this.frame.getByRole('grid', { name: 'Events' });
  readonly rows = this.grid.getByRole('rowgroup').getByRole('row');
  readonly selected = this.grid.getByRole('row', { selected: true });
  readonly lanes = this.grid.getByRole('columnheader').getByRole('button');
  readonly history = this.frame.getByRole('region', { name: 'History' });
  readonly findings = this.frame.getByRole('region', { name: 'Findings' });
  readonly count = this.frame.getByRole('status', { name: 'Count' });

  /** A window's first webview is slow to load. */
  async loaded() {
    await expect(this.grid).toBeVisible({ timeout: 60_000 });
    return this;
  }

  row(...texts: (string | RegExp)[]) {
    return texts.reduce((rows, hasText) => rows.filter({ hasText }), this.rows);
  }
}

export type Applications = Awaited<ReturnType<typeof startApplications>>;

/** See programs.Puppet for the lines. */
export async function startApplications({ brokerUrl }: Workbench) {
  const java = await startJava('programs.Puppet', [brokerUrl]);
  return {
    ask: (line: string) => java.ask(line),
    async run(...lines: string[]) {
      for (const line of lines) expect(await java.ask(line), line).toBe('ok');
    },
    stop: () => java.kill(),
  };
}

/** Receives six orders in CLIENT_ACKNOWLEDGE mode, and acknowledges all but the third. Returns the third's id. */
export async function skipOneAcknowledgement(java: Applications, queue: string) {
  const numbers = [1, 2, 3, 4, 5, 6];
  await java.run('shop connect auto', ...numbers.map((number) => `shop send ${queue} order ${number}`));
  await java.run('warehouse connect client', `warehouse consume ${queue}`);
  let skipped = '';
  for (const number of numbers) {
    expect(await java.ask('warehouse receive')).toBe(`order ${number}`);
    if (number === 3) skipped = await java.ask('warehouse id');
    else await java.run('warehouse acknowledge');
  }
  return skipped;
}
