import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, type Locator, type Page } from '@playwright/test';
import { readJson, root } from '../../../scripts/root.ts';
import { settingsFile, writeSettings } from '../../../scripts/vscode/settings.ts';
import { Dialog, QuickInput, Tree, type Label } from './parts';

const themeTable = {
  dark: { id: 'Dark Modern', className: 'vs-dark' },
  light: { id: 'Light Modern', className: 'vs' },
  'high-contrast': { id: 'Default High Contrast', className: 'hc-black' },
  'high-contrast-light': { id: 'Default High Contrast Light', className: 'hc-light' },
};
export type Theme = keyof typeof themeTable;
export const themes = Object.keys(themeTable) as Theme[];

/** One VS Code window. */
export class Workbench {
  readonly quickInput: QuickInput;
  readonly tree: Tree;
  readonly dialog: Dialog;
  readonly statusBar: Locator;
  /** The folder that is open. */
  readonly workspace: string;
  /** The window's JMS_WORKBENCH_HOME. */
  readonly home: string;
  /** Where this window's broker listens once it is started. */
  readonly brokerUrl: string;

  constructor(
    readonly page: Page,
    private readonly sandbox: { profile: string; home: string; workspace: string },
    readonly ports: { openWire: number; stomp: number },
  ) {
    this.quickInput = new QuickInput(page);
    this.tree = new Tree(page, () => this.log());
    this.dialog = new Dialog(page);
    this.statusBar = page.locator('.part.statusbar');
    this.workspace = sandbox.workspace;
    this.home = sandbox.home;
    this.brokerUrl = `tcp://127.0.0.1:${ports.openWire}`;
  }

  /** Waits until the extensions' commands, views and settings are known to the window. */
  async ready() {
    const loaded = () => performance.getEntriesByName('code/didLoadExtensions').length > 0;
    await this.page.waitForFunction(loaded, undefined, { timeout: 90_000, polling: 50 });
  }

  async reload() {
    await Promise.all([
      this.page.waitForEvent('load', { timeout: 90_000 }),
      this.runCommand('Developer: Reload Window'),
    ]);
    await this.ready();
  }

  /** Runs a command from the palette by its full title, such as `JMS: Start Broker`. */
  async runCommand(title: string) {
    // The palette lists the commands enabled at the moment it opens, so a miss means opening it again.
    await expect(async () => {
      if (await this.quickInput.widget.isVisible()) await this.quickInput.cancel();
      await this.page.keyboard.press('F1');
      await this.quickInput.input.fill(`>${title}`, { timeout: 3000 });
      await this.quickInput.row(title).waitFor({ timeout: 3000 });
    }, `The palette offers "${title}"`).toPass({ timeout: 30_000 });
    await this.quickInput.pick(title);
  }

  /** Shows an activity bar entry's views. */
  async openSideBar(name = 'JMS') {
    const tab = this.page.locator('.part.activitybar').getByRole('tab', { name });
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    await expect(tab).toHaveAttribute('aria-selected', 'true');
  }

  /** Opens a file of the workspace in an editor. */
  async openFile(name: string) {
    await this.runCommand('Go to File...');
    await this.quickInput.input.fill(name);
    await this.quickInput.pick(path.basename(name));
    await expect(this.tab(path.basename(name))).toBeVisible();
  }

  tab(title: Label) {
    return this.page.locator('.part.editor').getByRole('tab').filter({ hasText: title });
  }

  /** A notification containing this text. Its buttons: `toast(text).getByRole('button', { name })`. */
  toast(text: Label) {
    return this.page.locator('.notification-toast .notification-list-item').filter({ hasText: text });
  }

  statusItem(text: Label) {
    return this.statusBar.locator('.statusbar-item').filter({ hasText: text });
  }

  /** The content of the webview on show. With several side by side, `index` counts them in the order they opened. */
  webview(index = 0) {
    return this.page
      .locator('iframe.webview.ready')
      .filter({ visible: true })
      .nth(index)
      .contentFrame()
      .frameLocator('#active-frame');
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** What the extension has written to its log channels for this window. */
  log() {
    const files = globSync('data/logs/*/exthost*/jms-workbench.jms-workbench/*.log', { cwd: this.sandbox.profile });
    return files.map((file) => readFileSync(path.join(this.sandbox.profile, file), 'utf8')).join('');
  }

  /** Changes settings; the window picks them up a moment later. It watches the server's file, but not the user's. */
  updateSettings(settings: Record<string, unknown>) {
    const file = settingsFile(this.sandbox.profile, 'Machine');
    writeSettings(file, { ...readJson(file), ...settings });
  }

  async setTheme(theme: Theme) {
    const { id, className } = themeTable[theme];
    this.updateSettings({ 'workbench.colorTheme': id });
    await expect(this.page.locator('.monaco-workbench')).toContainClass(className);
  }

  /** Saves the window, or a part of it, as test-results/screenshots/NAME.png and returns that path. */
  async screenshot(name: string, part?: Locator) {
    const file = path.join(root, 'test-results/screenshots', `${name}.png`);
    await (part ?? this.page).screenshot({ path: file });
    return file;
  }
}
