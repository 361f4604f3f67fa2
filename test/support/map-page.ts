// The page object for the system map.
import { expect } from '@playwright/test';
import { Viewer } from './pages.ts';

export class MapPage extends Viewer {
  readonly filter = this.field('Filter');
  readonly nodes = this.frame.getByRole('listbox', { name: 'Applications and destinations' }).getByRole('option');
  readonly details = this.frame.getByRole('complementary', { name: 'Details' });
  readonly summary = this.frame.getByRole('status', { name: 'Summary' });

  /** `label` is the name and the kind, as in `orders, queue`. */
  node(label: string) {
    return this.frame.getByRole('option', { name: label, exact: true });
  }

  /** A window's first webview and first reading of the code are slow. */
  async ready() {
    await expect(this.nodes.first()).toBeAttached({ timeout: 90_000 });
  }
}
