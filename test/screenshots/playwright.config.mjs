// `npm run screenshots` takes the pictures in docs/images again, in a real VS Code.
import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.mjs';

export default defineConfig({
  ...base,
  testDir: '.',
  outputDir: '../../test-results/screenshot-runs',
  globalSetup: '../support/vscode/global-setup.ts',
  timeout: 600_000,
});
