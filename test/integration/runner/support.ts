import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { cliPath } from '../../support/broker.ts';
import { Program } from '../../support/program.ts';

/** Runs commands with a temporary folder and a per-user folder of their own, to see what they leave there. */
export function sandbox() {
  const root = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 10 }));
  const [temp, home] = [path.join(root, 'temp'), path.join(root, 'home')];
  mkdirSync(temp);
  return {
    root,
    home,
    /** `wrapper` is a program that starts the command. */
    start(args: string[], env: NodeJS.ProcessEnv = {}, wrapper: string[] = []) {
      const [file, ...words] = [...wrapper, process.execPath, cliPath, ...args];
      const program = new Program('jms-workbench', file, words, {
        env: { ...process.env, TMPDIR: temp, TEMP: temp, JMS_WORKBENCH_HOME: home, ...env },
      });
      onTestFinished(() => program.kill());
      return program;
    },
    leftovers: () => [...readdirSync(temp), ...readdirSync(path.join(home, 'running'))],
  };
}

export const portOf = (url: string): number => Number(new URL(url).port);
