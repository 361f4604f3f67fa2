// Page objects for the parts of the workbench. They hold every selector that depends on VS Code's own markup.
import { expect, type Locator, type Page } from '@playwright/test';

/** A string matches a label whole; use a regular expression for less. */
export type Label = string | RegExp;

const whole = (label: Label) => (typeof label === 'string' ? new RegExp(`^\\s*${RegExp.escape(label)}\\s*$`) : label);

/** Time limits for one step of an action that starts over when VS Code interrupts it, and for the whole action. */
const STEP = { timeout: 3000 };
const ALL_STEPS = { timeout: 30_000 };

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

  constructor(
    private readonly page: Page,
    /** Reads the extension's log. */
    private readonly log: () => string,
  ) {
    this.sideBar = page.locator('.part.sidebar');
    this.rows = this.sideBar.getByRole('treeitem');
  }

  /** The row with this label. Its text includes the description: `expect(row).toContainText('4 pending')`. */
  row(label: Label) {
    return this.rows.filter({ has: this.page.locator('.label-name', { hasText: whole(label) }) });
  }

  /** The line of counts below a destination's row. */
  secondLine(destination: string) {
    return this.sideBar.getByRole('treeitem', { name: new RegExp(`^Counts of ${RegExp.escape(destination)}, `) });
  }

  async expand(row: Label | Locator) {
    const target = this.find(row);
    if ((await target.getAttribute('aria-expanded')) !== 'true') await target.locator('.monaco-tl-twistie').click();
    await expect(target).toHaveAttribute('aria-expanded', 'true');
  }

  /** Clicks one of the icons that a row shows under the pointer. */
  async inlineAction(row: Label | Locator, action: Label) {
    await this.untilCommandHasRow(async () => {
      // A row that is redrawn between the two steps loses its icons until the pointer moves.
      await expect(async () => {
        await this.find(row).hover(STEP);
        await this.find(row)
          .getByRole('button', { name: action, exact: true })
          .click(STEP)
          .catch((error) => {
            // A click that was made must not be made again, however slow the page was to confirm it.
            if (!/performing click action(?!.*retrying)/s.test(String(error))) throw error;
          });
      }).toPass(ALL_STEPS);
    });
  }

  /** Opens a row's context menu and returns its items. */
  async contextMenu(row: Label | Locator) {
    const items = this.page.locator('.monaco-menu').getByRole('menuitem');
    await expect(async () => {
      if (await items.first().isVisible()) await this.page.keyboard.press('Escape');
      await this.find(row)
        .locator('.label-name')
        .click({ ...STEP, button: 'right' });
      await items.first().waitFor(STEP);
    }, 'The context menu opens').toPass(ALL_STEPS);
    return items;
  }

  async contextAction(row: Label | Locator, action: Label) {
    await this.untilCommandHasRow(() =>
      // A webview that has just opened takes the focus late, which closes the menu.
      expect(async () => {
        const items = await this.contextMenu(row);
        const item = items.filter({ has: this.page.locator('.action-label', { hasText: whole(action) }) });
        await item.hover(STEP);
        await expect(item).toBeFocused(STEP);
        // A menu ignores the mouse button for a moment after it opens. A real key could reach the webview instead.
        await item.dispatchEvent('keydown', { key: 'Enter', code: 'Enter', keyCode: 13 }, STEP);
      }, `The context menu offers "${action}"`).toPass(ALL_STEPS),
    );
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

  /** VS Code loses a command's row while it fetches that list again. The extension then does nothing, and logs that. */
  private async untilCommandHasRow(choose: () => Promise<void>) {
    if (!/^JMS/.test(await this.sideBar.locator('.title-label').first().innerText())) return choose();
    const outcomes = () => this.log().match(/\] (Running |The list was being redrawn)/g) ?? [];
    do {
      const before = outcomes().length;
      await choose();
      await expect.poll(() => outcomes().length, 'The extension gets the command').toBeGreaterThan(before);
    } while (!outcomes().at(-1).includes('Running'));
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
