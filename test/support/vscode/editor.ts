import { cpSync, globSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { chromium, type BrowserContext, type TestInfo } from '@playwright/test';
import { root } from '../../../scripts/root.ts';
import { launchOptions } from '../../../scripts/setup/browser.ts';
import { installExtension, startCodeServer } from '../../../scripts/vscode/code-server.ts';
import { createSandbox, remove } from '../../../scripts/vscode/sandbox.ts';
import { Workbench } from './workbench';

export interface WindowOptions {
  /** User settings. */
  settings: Record<string, unknown>;
  /** The workspace's files, by relative path. */
  files: Record<string, string | Uint8Array>;
  /** False opens the workspace in Restricted Mode. */
  trusted: boolean;
}

/** A code-server with the packed extension installed, and the browser that shows its windows. */
export class Editor {
  /** The window that the last test left for the next, and the file and options it may be used with. */
  kept?: { key: string; workbench: Workbench };
  private consoleLog: string[] = [];

  private constructor(
    private readonly sandbox: ReturnType<typeof createSandbox>,
    private readonly server: Awaited<ReturnType<typeof startCodeServer>>,
    private readonly browser: BrowserContext,
  ) {}

  static async start(headless: boolean) {
    const sandbox = createSandbox();
    const { profile, env } = sandbox;
    installExtension({ profile, env, vsix: path.join(root, 'jms-workbench.vsix') });
    const [server, browser] = await Promise.all([
      startCodeServer({ profile, env }),
      // With a profile on disk, the browser fetches the workbench's 19 MB script only once.
      chromium.launchPersistentContext(path.join(sandbox.folder, 'browser'), {
        ...launchOptions(),
        headless,
        viewport: { width: 1280, height: 800 },
        permissions: ['clipboard-read', 'clipboard-write'],
      }),
    ]);
    browser.setDefaultTimeout(20_000);
    browser.setDefaultNavigationTimeout(90_000);
    return new Editor(sandbox, server, browser);
  }

  /** Opens a window with nothing left of earlier ones. */
  async openFresh({ settings, files, trusted }: WindowOptions) {
    await this.reset();
    const ports = await this.sandbox.configure({
      'security.workspace.trust.enabled': !trusted,
      'security.workspace.trust.startupPrompt': 'never',
      'workbench.reduceMotion': 'on',
      // A webview that has just opened takes the focus late, which would close the palette.
      'workbench.quickOpen.closeOnFocusLost': false,
      ...settings,
    });
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.sandbox.workspace, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
    return this.openWindow(ports);
  }

  /** Opens a window on the present workspace, settings and broker. */
  async openWindow(ports: Workbench['ports']) {
    const page = await this.browser.newPage();
    page.on('console', (message) => this.consoleLog.push(`${message.type()} ${message.text()}`));
    page.on('pageerror', (error) => this.consoleLog.push(`pageerror ${error.stack}`));
    page.on('dialog', (dialog) => dialog.accept()); // The browser's own question before a reload.
    await page.addInitScript(letPointerThroughTooltips);
    const workbench = new Workbench(page, this.sandbox, ports);
    await page.goto(this.server.url({ folder: this.sandbox.workspace }));
    await workbench.ready();
    return workbench;
  }

  async keepEvidence(testInfo: TestInfo) {
    for (const [index, page] of this.windows().entries()) {
      const file = testInfo.outputPath(`failure-${index + 1}.png`);
      await page.screenshot({ path: file }).then(
        () => testInfo.attachments.push({ name: 'screenshot', path: file, contentType: 'image/png' }),
        (error) => this.consoleLog.push(`No screenshot: ${error.message}`),
      );
    }
    writeFileSync(testInfo.outputPath('browser.log'), this.consoleLog.join('\n'));
    writeFileSync(testInfo.outputPath('server.log'), this.server.log.join('\n'));
    for (const log of globSync('**/*.log', { cwd: this.sandbox.home })) {
      cpSync(path.join(this.sandbox.home, log), testInfo.outputPath('home', log));
    }
    for (const logs of this.extensionHostLogs())
      cpSync(logs, testInfo.outputPath(path.basename(logs)), { recursive: true });
  }

  async stop() {
    await this.browser.close();
    await this.server.stop();
    await this.sandbox.endBrokers();
    this.sandbox.dispose();
  }

  private async reset() {
    const { sandbox, server, browser } = this;
    this.kept = undefined;
    await Promise.all(this.windows().map((page) => page.close()));
    await server.endExtensionHosts();
    await sandbox.endBrokers();
    // The browser holds the window's layout and state, and extensions' secrets.
    const devTools = await browser.newCDPSession(browser.pages()[0]);
    await devTools.send('Storage.clearDataForOrigin', {
      origin: server.origin,
      storageTypes: 'indexeddb,local_storage',
    });
    await devTools.detach();
    for (const folder of [sandbox.home, sandbox.workspace, path.join(sandbox.profile, 'data/User')]) {
      remove(folder);
      mkdirSync(folder, { recursive: true });
    }
    this.extensionHostLogs().forEach(remove);
    this.consoleLog = [];
  }

  /** The first page is the browser's blank tab. */
  private windows() {
    return this.browser.pages().slice(1);
  }

  private extensionHostLogs() {
    const { profile } = this.sandbox;
    return globSync('data/logs/*/exthost*', { cwd: profile }).map((folder) => path.join(profile, folder));
  }
}

/**
 * A tooltip opens after a delay and may cover the next target. A person's pointer closes it on the way there, but
 * Playwright does not move the pointer while the target is covered, so it would wait for ever.
 */
function letPointerThroughTooltips() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(':is(.context-view:has(.workbench-hover), .workbench-hover *) { pointer-events: none !important }');
  document.adoptedStyleSheets.push(sheet);
}
