// Playwright fixtures: `workbench` is a VS Code window with the packed extension installed. See docs/development.md.
import { test as base } from '@playwright/test';
import { Editor, type WindowOptions } from './editor';
import type { Workbench } from './workbench';

export { expect } from '@playwright/test';
export { themes, type Theme, type Workbench } from './workbench';

interface Fixtures extends WindowOptions {
  /** True hands the window, as it is, to the next test of the file that has the same options. */
  shareWindow: boolean;
  workbench: Workbench;
  /** Opens the window from within the test, for settings or files that are not known earlier. */
  openWorkbench(options?: Partial<WindowOptions>): Promise<Workbench>;
  /** Opens one more window on the workspace and broker of `workbench`. */
  openSecondWindow(): Promise<Workbench>;
}

export const test = base.extend<Fixtures, { editor: Editor }>({
  settings: [{}, { option: true }],
  files: [{}, { option: true }],
  trusted: [true, { option: true }],
  shareWindow: [false, { option: true }],

  editor: [
    async ({ headless }, use) => {
      const editor = await Editor.start(headless);
      await use(editor);
      await editor.stop();
    },
    { scope: 'worker', timeout: 120_000 },
  ],

  openWorkbench: async ({ editor, settings, files, trusted, shareWindow }, use, testInfo) => {
    await use(async (extra = {}) => {
      const options = {
        settings: { ...settings, ...extra.settings },
        files: { ...files, ...extra.files },
        trusted: extra.trusted ?? trusted,
      };
      const key = JSON.stringify([testInfo.file, options]);
      if (shareWindow && editor.kept?.key === key) return editor.kept.workbench;
      const workbench = await editor.openFresh(options);
      if (shareWindow) editor.kept = { key, workbench };
      return workbench;
    });
    // After a failure Playwright starts a new worker, so a window in a bad state is never handed on.
    if (testInfo.status !== testInfo.expectedStatus) await editor.keepEvidence(testInfo);
  },

  workbench: async ({ openWorkbench }, use) => use(await openWorkbench()),

  page: async ({ workbench }, use) => use(workbench.page),

  openSecondWindow: async ({ editor, workbench }, use) => {
    editor.kept = undefined;
    await use(() => editor.openWindow(workbench.ports));
  },
});
