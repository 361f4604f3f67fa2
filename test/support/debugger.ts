// Page objects for the timeline and the experiments, and a scene for the timeline to show.
import { expect } from '@playwright/test';
import type { JavaClients } from './java-clients.ts';
import { Viewer } from './pages.ts';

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

/** Receives six orders in CLIENT_ACKNOWLEDGE mode, and acknowledges all but the third, whose id is `skipped`. */
export async function skipOneAcknowledgement(java: JavaClients, url: string, queue: string) {
  const numbers = [1, 2, 3, 4, 5, 6];
  const shop = await java.connect(url, 'shop');
  for (const number of numbers) await shop.send(queue, `order ${number}`);
  const warehouse = await java.connect(url, 'warehouse', 'CLIENT_ACKNOWLEDGE');
  await warehouse.consume(queue);
  let skipped = '';
  for (const number of numbers) {
    const received = await warehouse.receive();
    expect(received?.text).toBe(`order ${number}`);
    if (number === 3) skipped = received!.id;
    else await warehouse.call('acknowledge');
  }
  return { shop, skipped };
}
