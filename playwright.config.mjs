import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'test/e2e',
  testMatch: '**/*.{test,spec}.ts',
  outputDir: 'test-results/e2e',
  globalSetup: './test/support/vscode/global-setup.ts',
  reporter: [['list', { printSteps: false }]],
  forbidOnly: !!process.env.CI,
  // One window keeps two cores busy.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
});
