// Page objects for the parts of the workbench. They hold every selector that depends on VS Code's own markup.
import { expect, type Locator, type Page } from '@playwright/test';

/** A string matches a label whole; use a regular expression for less. */
export type Label = string | RegExp;

const whole = (label: Label) => (typeof label === 'string' ? new RegExp(`^\\s*${RegExp.escape(label)}\\s*$`) : label);

/** The box at the top that serves pick lists, input boxes and the palette. */
export class QuickInput {
  readonly widget: Locator;
  readonly input: Locator;
  readonly title: Locator;
  /** The prompt, or the validation message that replaces it. */
  readonly message: Locator;
  readonly rows: Locator;

  constructor(private readonly page: Page) {
    this.widget = page.locator('.quick-input-widget');
    this.input = this.widget.locator('.quick-input-box input');
    this.title = this.widget.locator('.quick-input-title');
    this.message = this.widget.locator('.quick-input-message');
    this.rows = this.widget.locator('.quick-input-list .monaco-list-row').filter({ visible: true });
  }

  row(label: Label) {
    return this.rows.filter({ has: this.page.locator('.label-name', { hasText: whole(label) }) }).first();
  }

  async pick(label: Label) {
    await this.row(label).click();
  }

  /** Answers an input box. Naming its title, prompt or placeholder waits for that step, rather than the one before. */
  async enter(text: string, step?: Label) {
    if (step)
      await expect(
        this.widget.getByText(step).or(this.widget.getByPlaceholder(step)).filter({ visible: true }).first(),
      ).toBeVisible();
    await this.input.fill(text);
    await this.input.press('Enter');
  }

  async cancel() {
    await this.input.press('Escape');
    await expect(this.widget).toBeHidden();
  }
}

/** The trees in the side bar. Only rows scrolled into view exist. */
export class Tree {
  readonly sideBar: Locator;
  readonly rows: Locator;

  constructor(private readonly page: Page) {
    this.sideBar = page.locator('.part.sidebar');
    this.rows = this.sideBar.getByRole('treeitem');
  }

  /** The row with this label. Its text includes the description: `expect(row).toContainText('4 pending')`. */
  row(label: Label) {
    return this.rows.filter({ has: this.page.locator('.label-name', { hasText: whole(label) }) });
  }

  async expand(row: Label | Locator) {
    const target = this.find(row);
    if ((await target.getAttribute('aria-expanded')) !== 'true') await target.locator('.monaco-tl-twistie').click();
    await expect(target).toHaveAttribute('aria-expanded', 'true');
  }

  /** Clicks one of the icons that a row shows under the pointer. */
  async inlineAction(row: Label | Locator, action: Label) {
    await this.find(row).hover();
    await this.find(row).getByRole('button', { name: action, exact: true }).click();
  }

  /** Opens a row's context menu and returns its items. */
  async contextMenu(row: Label | Locator) {
    await this.find(row).locator('.label-name').click({ button: 'right' });
    const items = this.page.locator('.monaco-menu').getByRole('menuitem');
    await expect(items.first()).toBeVisible();
    return items;
  }

  async contextAction(row: Label | Locator, action: Label) {
    const items = await this.contextMenu(row);
    // A menu ignores the mouse button for a moment after it opens, but never the keyboard.
    const item = items.filter({ has: this.page.locator('.action-label', { hasText: whole(action) }) });
    await item.hover();
    await expect(item).toBeFocused();
    await this.page.keyboard.press('Enter');
  }

  /** Clicks an icon in a view's title, or a button of its welcome text. */
  async viewAction(action: Label) {
    await this.sideBar.locator('.pane').first().hover();
    await this.sideBar
      .locator('.title-actions, .pane-header, .welcome-view')
      .getByRole('button', { name: action, exact: true })
      .first()
      .click();
  }

  private find(row: Label | Locator) {
    return typeof row === 'string' || row instanceof RegExp ? this.row(row) : row;
  }
}

/** A modal dialog. */
export class Dialog {
  readonly box: Locator;

  constructor(page: Page) {
    this.box = page.locator('.monaco-dialog-box');
  }

  async choose(button: Label) {
    await this.box.getByRole('button', { name: button, exact: true }).click();
  }
}
