import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { chromium, type LaunchOptions } from '@playwright/test';
import { canInstallDebianPackages, findProgram, installDebianPackages, run } from './tools.ts';

const programs = ['chromium', 'chromium-browser', 'google-chrome', 'microsoft-edge'];
const macApplications = ['Google Chrome', 'Chromium', 'Microsoft Edge'];

function findBrowser(): string | undefined {
  const files = [
    chromium.executablePath(),
    ...macApplications.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
  ];
  return process.env.JMS_TEST_BROWSER || findProgram(...programs) || files.find((file) => existsSync(file));
}

/** Returns the path of a Chromium-based browser, installing one if there is none. */
export function ensureBrowser(): string | undefined {
  if (!findBrowser()) {
    if (canInstallDebianPackages()) {
      installDebianPackages('chromium', 'fonts-liberation');
    } else {
      console.log(`Installing Playwright's Chromium as ${chromium.executablePath()}`);
      run(process.execPath, [
        fileURLToPath(import.meta.resolve('@playwright/test/cli')),
        'install',
        '--no-shell',
        'chromium',
      ]);
    }
  }
  return findBrowser();
}

/** Playwright's launch options for a browser that reaches nothing but this machine. */
export function launchOptions(): LaunchOptions {
  return {
    executablePath: ensureBrowser(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  };
}
