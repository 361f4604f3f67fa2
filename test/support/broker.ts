import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { root } from './cache.ts';
import { freePort } from './ports.ts';
import { Program } from './program.ts';

export const cliPath = path.join(root, 'dist/cli.js');

/** A server process on loopback, with a data folder and ports that last across restarts. */
export interface Server {
  /** tcp://127.0.0.1:port */
  url: string;
  port: number;
  dataFolder: string;
  /** What it has printed, over all restarts. */
  readonly output: string;
  readonly pid: number;
  /** Ends the process and keeps the data. The signal is SIGKILL unless given. */
  kill(signal?: NodeJS.Signals): Promise<void>;
  /** Kills the process if it runs, then starts it on the same ports and data. */
  restart(): Promise<void>;
  /** Kills the process and removes the data. */
  stop(): Promise<void>;
}

export interface Broker extends Server {
  /** stomp://127.0.0.1:stompPort */
  stompUrl: string;
  stompPort: number;
}

/** Starts Node.js with these arguments. */
export type StartNode = (name: string, args: string[], env: NodeJS.ProcessEnv) => Program;

const startThisNode: StartNode = (name, args, env) => new Program(name, process.execPath, args, { env });

export interface BrokerOptions {
  /** Further arguments of `jms-workbench broker`. */
  args?: string[];
  /** A folder of the caller's, which `stop` then leaves in place. */
  dataFolder?: string;
  env?: Record<string, string>;
  /** Runs the broker on another Node.js than this one. */
  startNode?: StartNode;
}

/** Starts our broker from dist/cli.js on free ports. */
export async function startBroker(options: BrokerOptions = {}): Promise<Broker> {
  const { args = [], dataFolder, env, startNode = startThisNode } = options;
  const [port, stompPort] = [await freePort(), await freePort()];
  const stomp = args.includes('--no-stomp') ? [] : ['--stomp-port', `${stompPort}`];
  const server = await startServer({
    port,
    dataFolder,
    ready: /^ready/,
    launch(folder) {
      const words = [cliPath, 'broker', '--data', folder, '--openwire-port', `${port}`, ...stomp, ...args];
      return startNode('The broker', words, { ...process.env, ...env });
    },
  });
  return Object.assign(server, { stompPort, stompUrl: `stomp://127.0.0.1:${stompPort}` });
}

interface ServerRecipe {
  port: number;
  dataFolder?: string;
  /** Fills the data folder before the first start. */
  prepare?(dataFolder: string): unknown;
  launch(dataFolder: string): Program;
  /** The line it prints once it listens. */
  ready: RegExp;
}

export async function startServer(recipe: ServerRecipe): Promise<Server> {
  const dataFolder = recipe.dataFolder ?? mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  const runs: Program[] = [];
  const server: Server = {
    url: `tcp://127.0.0.1:${recipe.port}`,
    port: recipe.port,
    dataFolder,
    get output() {
      return runs.map((run) => run.output).join('');
    },
    get pid() {
      return runs.at(-1)!.pid;
    },
    async kill(signal) {
      await runs.at(-1)?.kill(signal);
    },
    async restart() {
      await server.kill();
      const run = recipe.launch(dataFolder);
      runs.push(run);
      await run.ready(recipe.ready);
    },
    async stop() {
      await server.kill();
      if (!recipe.dataFolder) rmSync(dataFolder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  try {
    await recipe.prepare?.(dataFolder);
    await server.restart();
  } catch (error) {
    await server.stop();
    throw error;
  }
  return server;
}
