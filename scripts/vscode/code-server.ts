// Runs code-server on loopback, for `npm start` and for the tests.
import { spawn } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { ensureCodeServer } from '../setup/code-server.ts';
import { run } from '../setup/tools.ts';
import { kill, waitUntilGone } from './processes.ts';

export interface CodeServerOptions {
  /** The folder for its settings, state and extensions. */
  profile: string;
  password?: string;
  port?: number;
  env?: NodeJS.ProcessEnv;
  flags?: string[];
}

export interface ExtensionPaths {
  extensionDevelopmentPath: string;
  extensionTestsPath: string;
}

export interface CodeServer {
  origin: string;
  log: string[];
  closed: Promise<unknown>;
  /** The address of a window on `folder`, optionally with an extension run from its source folder. */
  url(window: { folder: string } & Partial<ExtensionPaths>): string;
  /** The server keeps a closed window's extension host for hours, in case the window comes back. */
  endExtensionHosts(): Promise<void>;
  stop(): Promise<void>;
}

/** Everything code-server keeps goes into `profile`; a configuration of the user's own is neither read nor written. */
function command(profile: string, ...flags: string[]): string[] {
  return [
    ensureCodeServer(),
    ...['--config', path.join(profile, 'code-server.yaml')],
    ...['--user-data-dir', path.join(profile, 'data'), '--extensions-dir', path.join(profile, 'extensions')],
    ...flags,
  ];
}

/** Drops the variables that outrank code-server's flags, or that would hand the folder to a running editor. */
function environment(extra: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VSCODE_|CODE_SERVER_|(PORT|LOG_LEVEL|(HASHED_)?PASSWORD)$)/.test(name),
  );
  return { ...Object.fromEntries(inherited), ...extra };
}

export function installExtension({
  profile,
  vsix,
  env,
}: {
  profile: string;
  vsix: string;
  env: NodeJS.ProcessEnv;
}): void {
  run(process.execPath, command(profile, '--install-extension', vsix), { env: environment(env) });
}

/** Resolves once the server listens. With a `password` it asks for it; without one it admits any local user. */
export async function startCodeServer({
  profile,
  password,
  port = 0,
  env = {},
  flags = [],
}: CodeServerOptions): Promise<CodeServer> {
  const args = command(
    profile,
    ...['--bind-addr', `127.0.0.1:${port}`, '--auth', password ? 'password' : 'none'],
    ...['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--ignore-last-opened', ...flags],
  );
  // In a process group of its own, so that one signal ends the server and all its helpers.
  const server = spawn(process.execPath, args, {
    env: environment({ ...env, PASSWORD: password }),
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const killGroup = () => kill(-server.pid!);
  process.prependOnceListener('exit', killGroup); // Before anything removes its folders.

  const log: string[] = [];
  const extensionHosts = new Set<number>();
  const listening = Promise.withResolvers<string>();
  for (const stream of [server.stdout, server.stderr]) {
    createInterface(stream).on('line', (line) => {
      log.push(line);
      const [, origin] = /HTTP server listening on (http:\/\/[\d.:]+)/.exec(line) ?? [];
      if (origin) listening.resolve(origin);
      const [, pid, event] = /<(\d+)> (Launched Extension Host|Extension Host Process exited)/.exec(line) ?? [];
      if (pid) extensionHosts[event!.startsWith('Launched') ? 'add' : 'delete'](Number(pid));
    });
  }
  const closed = new Promise((resolve) => server.once('close', resolve));
  void closed.then(() => listening.reject(new Error(`code-server did not start:\n${log.join('\n')}`)));
  const origin = await listening.promise;

  return {
    origin,
    log,
    closed,

    url({ folder, extensionDevelopmentPath, extensionTestsPath }) {
      const payload = Object.entries({ extensionDevelopmentPath, extensionTestsPath })
        .filter(([, file]) => file)
        .map(([key, file]) => [
          key,
          `vscode-remote://${new URL(origin).host}${file!.split('/').map(encodeURIComponent).join('/')}`,
        ]);
      return `${origin}/?${new URLSearchParams({ folder, ...(payload.length > 0 && { payload: JSON.stringify(payload) }) })}`;
    },

    async endExtensionHosts() {
      const pids = [...extensionHosts];
      pids.forEach(kill);
      await Promise.all(pids.map(waitUntilGone));
    },

    async stop() {
      process.off('exit', killGroup);
      killGroup();
      await closed;
    },
  };
}
