import { defineConfig } from 'vitest/config';

// For tests that run dist/cli.js, Java programs and real servers.
const patient = { testTimeout: 120_000, hookTimeout: 240_000, expect: { poll: { timeout: 20_000 } } };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['test/unit/**/*.test.ts'], testTimeout: 30_000 } },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...patient } },
      {
        test: {
          name: 'windows',
          include: [
            'test/windows/**/*.test.ts',
            'test/integration/connections/embedded.test.ts',
            'test/integration/platform/temporary-folder.test.ts',
          ],
          ...patient,
        },
      },
    ],
  },
});
