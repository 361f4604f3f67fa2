import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.mjs';

export default defineConfig({
  ...base,
  testDir: '.',
  testMatch: ['activation.ts', 'screens.ts'],
  outputDir: '../../test-results/bench',
  globalSetup: '../../test/support/vscode/global-setup.ts',
  timeout: 600_000,
});
