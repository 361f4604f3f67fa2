import { defineConfig } from 'vitest/config';

// For tests that run dist/cli.js, Java programs and real servers.
const longTimeouts = { testTimeout: 120_000, hookTimeout: 240_000, expect: { poll: { timeout: 20_000 } } };

const unit = { name: 'unit', include: ['test/unit/**/*.test.ts'], testTimeout: 30_000 };
const integration = { name: 'integration', include: ['test/integration/**/*.test.ts'], ...longTimeouts };
// On Linux, `npm run test:windows` runs this project under Wine.
const windows = {
  name: 'windows',
  include: [
    'test/windows/**/*.test.ts',
    'test/integration/connections/embedded.test.ts',
    'test/integration/platform/temporary-folder.test.ts',
  ],
  ...longTimeouts,
};

const smallDisk = { name: 'small-disk', include: ['test/small-disk/**/*.test.ts'], ...longTimeouts };

const projects = [unit, integration, process.platform === 'win32' ? windows : smallDisk];

export default defineConfig({
  test: { globalSetup: 'test/support/temporary-home.ts', projects: projects.map((test) => ({ test })) },
});
