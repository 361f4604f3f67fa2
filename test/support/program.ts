import { spawn, type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';

const running = new Set<ChildProcessWithoutNullStreams>();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** A child process to talk with line by line. Every failure quotes the end of what it printed. */
export class Program {
  /** Standard output and standard error so far, as they arrived. */
  output = '';
  /** The lines of standard output so far. */
  readonly lines: string[] = [];
  /** The exit code, or null if a signal ended it. */
  readonly exited: Promise<number | null>;
  readonly name: string;
  readonly pid: number;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #changes = new EventEmitter();
  #linesRead = 0;

  constructor(name: string, command: string, args: string[], options: SpawnOptionsWithoutStdio = {}) {
    const child = spawn(command, args, options);
    this.name = name;
    this.pid = child.pid!;
    this.#child = child;
    running.add(child);
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (this.output += text));
    }
    createInterface(child.stdout).on('line', (line) => {
      this.lines.push(line);
      this.#changes.emit('change');
    });
    for (const source of [child, child.stdin]) source.on('error', (error) => (this.output += `${error}\n`));
    this.exited = new Promise((resolve) =>
      child.on('close', (code) => {
        running.delete(child);
        this.#changes.emit('change');
        resolve(code);
      }),
    );
  }

  /** Writes one line to standard input. */
  send(line: string): void {
    this.#child.stdin.write(`${line}\n`);
  }

  /** The next unread line that matches; unread lines before it are passed over. */
  async nextLine(pattern = /^/, timeoutMs = 100_000): Promise<string> {
    const signal = AbortSignal.timeout(timeoutMs);
    for (;;) {
      while (this.#linesRead < this.lines.length) {
        const line = this.lines[this.#linesRead++]!;
        if (pattern.test(line)) return line;
      }
      if (!running.has(this.#child)) throw this.#failure(`ended before printing a line like ${pattern}`);
      await once(this.#changes, 'change', { signal }).catch(() => {
        throw this.#failure(`printed no line like ${pattern} within ${timeoutMs} ms`);
      });
    }
  }

  /** Sends a line and returns the answer. */
  ask(line: string): Promise<string> {
    this.send(line);
    return this.nextLine();
  }

  /** Waits for the line that says a server is up, and kills the process if it never comes. */
  async ready(pattern: RegExp): Promise<string> {
    try {
      return await this.nextLine(pattern, 200_000);
    } catch (error) {
      await this.kill();
      throw error;
    }
  }

  /** Closes standard input, waits for a successful end and returns all lines of standard output. */
  async finish(): Promise<string[]> {
    this.#child.stdin.end();
    const code = await this.exited;
    if (code !== 0) throw this.#failure(`ended with code ${code}`);
    return this.lines;
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.#child.kill(signal);
    await this.exited;
  }

  #failure(what: string): Error {
    return new Error(`${this.name} ${what}:\n${this.output.slice(-6000)}`);
  }
}
