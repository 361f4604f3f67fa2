import { execFile } from 'node:child_process';
import { readdir, readFile, readlink } from 'node:fs/promises';
import { promisify } from 'node:util';
import { isRunning } from '../../system/processes';

// Asks the operating system about the processes of this machine. Every call is asynchronous, and none uses a shell.

/** A process as it was started. Its arguments may hold passwords, so it must not be kept, logged or shown. */
export interface CommandLine {
  executable: string;
  args: string[];
  /** False on macOS, where an argument with spaces cannot be told from several arguments. */
  exact: boolean;
  /** The working folder. Windows does not tell it. */
  folder: string | undefined;
}

export interface Processes {
  /** The process id behind each of these local TCP ports that has a connection to this process. */
  ownersOf(ports: number[], likelyOwners: number[]): Promise<Map<number, number>>;
  commandLineOf(pid: number): Promise<CommandLine>;
  isRunning(pid: number): boolean;
}

/** One end of a TCP connection. `owner` is a process id, or on Linux the socket's inode. */
export interface SocketEnd {
  port: number;
  remotePort: number;
  owner: number;
}

const TIMEOUT_MS = 15_000;

async function run(command: string, args: string[]): Promise<string> {
  const options = { timeout: TIMEOUT_MS, windowsHide: true, maxBuffer: 16 << 20 };
  return (await promisify(execFile)(command, args, options)).stdout;
}

/** One port can have connections to several servers, so only a socket whose other end is ours counts. */
export function clientOwners(
  ends: SocketEnd[],
  ports: number[],
  isOurs: (owner: number) => boolean,
): Map<number, number> {
  const ours = new Set(ends.filter(({ owner }) => isOurs(owner)).map((end) => `${end.remotePort} ${end.port}`));
  const wanted = new Set(ports);
  const clients = ends.filter(
    ({ port, remotePort, owner }) => owner && wanted.has(port) && ours.has(`${port} ${remotePort}`),
  );
  return new Map(clients.map(({ port, owner }) => [port, owner]));
}

async function socketInodesOf(pid: number): Promise<number[]> {
  // Another user's process cannot be read, and any process or descriptor may end meanwhile.
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
  const links = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')));
  return links.filter((link) => link.startsWith('socket:[')).map((link) => parseInt(link.slice('socket:['.length)));
}

/** Every process id, the latest first. Ids wrap around, and /proc/loadavg ends with the last that was given out. */
async function latestPids(): Promise<number[]> {
  const [names, load] = await Promise.all([readdir('/proc'), readFile('/proc/loadavg', 'latin1')]);
  const last = Number(load.trim().split(' ').at(-1));
  const pids = names
    .map(Number)
    .filter(Boolean)
    .sort((a, b) => b - a);
  return [...pids.filter((pid) => pid <= last), ...pids.filter((pid) => pid > last)];
}

/** The inode of the socket at each of these ports that is connected to this process. */
async function clientInodes(ports: number[]): Promise<Map<number, number>> {
  const [ours, ...tables] = await Promise.all([
    socketInodesOf(process.pid).then((inodes) => new Set(inodes)),
    readFile('/proc/net/tcp', 'latin1'),
    // A kernel without IPv6 has no tcp6.
    readFile('/proc/net/tcp6', 'latin1').catch(() => ''),
  ]);
  const rows = tables.join('').matchAll(/^ *\d+: \w+:(\w+) \w+:(\w+)(?: +\S+){6} +([1-9]\d*)/gm);
  const ends = Array.from(rows, ([, port, remotePort, inode]) => ({
    port: parseInt(port!, 16),
    remotePort: parseInt(remotePort!, 16),
    owner: Number(inode),
  }));
  return clientOwners(ends, ports, (inode) => ours.has(inode));
}

const PROCESSES_AT_ONCE = 8;

const linux: Processes = {
  isRunning,
  async ownersOf(ports, likelyOwners) {
    const pidsByInode = new Map<number, number>();
    let inodes: Map<number, number> | undefined;
    // The socket may close at any moment, so its owner is looked for while its inode is still being read.
    const search = async (): Promise<void> => {
      const pids = [...new Set([...likelyOwners, ...(await latestPids())])];
      while (pids.length > 0 && !(inodes && [...inodes.values()].every((inode) => pidsByInode.has(inode)))) {
        const some = pids.splice(0, PROCESSES_AT_ONCE);
        const sockets = await Promise.all(some.map(socketInodesOf));
        for (const [index, pid] of some.entries()) for (const inode of sockets[index]!) pidsByInode.set(inode, pid);
      }
    };
    const [found] = await Promise.all([clientInodes(ports).then((read) => (inodes = read)), search()]);
    return new Map(
      [...found].flatMap(([port, inode]) => (pidsByInode.has(inode) ? [[port, pidsByInode.get(inode)!]] : [])),
    );
  },
  async commandLineOf(pid) {
    const [executable, line, folder] = await Promise.all([
      readlink(`/proc/${pid}/exe`),
      readFile(`/proc/${pid}/cmdline`, 'utf8'),
      readlink(`/proc/${pid}/cwd`),
    ]);
    return {
      executable: executable.replace(/ \(deleted\)$/, ''),
      args: line.split('\0').slice(1, -1),
      exact: true,
      folder,
    };
  },
};

/** Reads `lsof -F pn`: a line `p<pid>`, then a line `n<local>-><remote>` for each of its sockets. */
export function parseLsof(output: string): SocketEnd[] {
  let owner = 0;
  return output.split('\n').flatMap((line) => {
    if (line.startsWith('p')) owner = Number(line.slice(1));
    const ports = /^n.*:(\d+)->.*:(\d+)$/.exec(line);
    return ports ? { port: Number(ports[1]), remotePort: Number(ports[2]), owner } : [];
  });
}

/** For macOS, and any other system with `lsof` and `ps`. */
export const unix: Processes = {
  isRunning,
  async ownersOf(ports) {
    const ends = parseLsof(await run('lsof', ['-nPw', '-iTCP', '-Fpn']));
    return clientOwners(ends, ports, (pid) => pid === process.pid);
  },
  async commandLineOf(pid) {
    const [files, line] = await Promise.all([
      run('lsof', ['-w', '+c0', '-a', '-p', String(pid), '-d', 'cwd', '-Fcn']),
      run('ps', ['-ww', '-o', 'args=', '-p', String(pid)]),
    ]);
    const executable = /^c(.*)$/m.exec(files)?.[1] ?? '';
    const words = line.trim().split(/ +/);
    // The executable's own path may have spaces.
    const last = words.findIndex((word) => word === executable || word.endsWith(`/${executable}`));
    return { executable, args: words.slice(Math.max(last, 0) + 1), exact: false, folder: /^n(.*)$/m.exec(files)?.[1] };
  },
};

/** Reads `netstat -ano`. Its headings and states are in the user's language, so only the columns' shape counts. */
export function parseNetstat(output: string): SocketEnd[] {
  return Array.from(output.matchAll(/^ *TCP +\S+:(\d+) +\S+:(\d+) .* (\d+)\s*$/gm), ([, port, remotePort, pid]) => ({
    port: Number(port),
    remotePort: Number(remotePort),
    owner: Number(pid),
  }));
}

/** Splits at spaces outside quotes. A quote after an odd number of backslashes is an ordinary character. */
export function splitWindowsCommandLine(line: string): string[] {
  const words = line.match(/(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|[^\s"])+/g) ?? [];
  return words.map((word) =>
    word.replace(/(\\*)"/g, (_, slashes: string) => '\\'.repeat(slashes.length >> 1) + (slashes.length % 2 ? '"' : '')),
  );
}

/** Windows looks for a bare name in the working folder first, so the path is given in full. */
const system32 = (name: string): string => `${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\${name}`;

const windows: Processes = {
  isRunning,
  async ownersOf(ports) {
    const ends = parseNetstat(await run(system32('netstat.exe'), ['-ano']));
    return clientOwners(ends, ports, (pid) => pid === process.pid);
  },
  async commandLineOf(pid) {
    // Windows has no other built-in program that tells a command line, since wmic was removed.
    const query = `[Console]::OutputEncoding = [Text.Encoding]::UTF8; (Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CommandLine`;
    const powershell = system32('WindowsPowerShell\\v1.0\\powershell.exe');
    const line = await run(powershell, ['-NoProfile', '-NonInteractive', '-Command', query]);
    const [executable = '', ...args] = splitWindowsCommandLine(line.trim());
    return { executable, args, exact: true, folder: undefined };
  },
};

export const localProcesses: Processes =
  process.platform === 'linux' ? linux : process.platform === 'win32' ? windows : unix;
