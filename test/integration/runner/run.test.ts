import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { rawStomp } from '../broker/raw-stomp.ts';
import { portOf, sandbox } from './support.ts';

const node = (script: string, ...args: string[]) => ['--', process.execPath, '-e', script, '--', ...args];

/** A process whose parent has gone may stay a zombie in a container. */
function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test('the command gets the variables and its arguments as they are, and its exit code is passed on', async () => {
  const { start, leftovers } = sandbox();
  const args = ['a b', '$HOME', '"&%PATH%', '', '--json'];
  const script = 'console.log(JSON.stringify([process.env, process.argv.slice(1)])); process.exitCode = 42';
  const run = start(['run', '--fail-on-findings', ...node(script, ...args)], { JMS_URL: 'tcp://example.invalid:1' });
  expect(await run.exited).toBe(42);
  expect(run.lines).toHaveLength(1);
  const [env, argv] = JSON.parse(run.lines[0]);
  expect(argv).toEqual(args);
  expect(env.JMS_URL).toMatch(/^tcp:\/\/127\.0\.0\.1:(?!61616$)\d+$/);
  const names = [
    'SPRING_ACTIVEMQ_BROKERURL',
    'SPRING_ACTIVEMQ_BROKER_URL',
    'SPRING_ARTEMIS_BROKERURL',
    'QUARKUS_ARTEMIS_URL',
  ];
  for (const name of names) expect(env[name], name).toBe(env.JMS_URL);
  expect(run.output).toContain('Findings: none');
  expect(leftovers()).toEqual([]);
});

test('its broker has a bounded heap, and the command does not inherit that', async () => {
  const script = `console.log(child_process.execFileSync('ps', ['-ww', '-o', 'args=', '-p', process.ppid]).toString().trim());
    console.log(typeof gc)`;
  const [broker, gc] = await sandbox()
    .start(['run', ...node(script)])
    .finish();
  expect(broker).toContain(' --max-semi-space-size=');
  expect(gc).toBe('undefined');
});

test.each([
  [[], 0],
  [['--fail-on-findings', '--json'], 1],
])('with %j, a finding gives the exit code %i', async (flags, exitCode) => {
  const script =
    'console.error(process.env.JMS_STOMP_URL); console.log("own output"); process.stdin.once("data", () => process.exit())';
  const run = sandbox().start(['run', ...flags, ...node(script)]);
  await expect.poll(() => run.output).toContain('own output');
  await expect.poll(() => run.output).toMatch(/stomp:\S+\n/);
  const stomp = await rawStomp(portOf(/stomp:\S+/.exec(run.output)[0]));
  await stomp.send('/queue/orders', ['poison']);
  await stomp.do('SUBSCRIBE', { id: 's', destination: '/queue/orders', ack: 'client' });
  await stomp.do('NACK', { id: (await stomp.message()).headers.ack });
  stomp.socket.destroy();
  run.send('end');
  expect(await run.exited).toBe(exitCode);
  if (flags.length === 0) return expect(run.output).toMatch(/Findings: 1\n.*\[dead-letter\]/);
  expect(JSON.parse(run.lines.join('\n'))).toMatchObject({
    exitCode,
    command: { exitCode: 0, signal: null },
    findings: [{ kind: 'dead-letter' }],
  });
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGKILL', null],
] as const)("after %s, neither the command, its child nor the broker's folder is left", async (signal, exitCode) => {
  const { start, leftovers } = sandbox();
  const script = `const { pid } = child_process.spawn('sleep', ['600']); process.stdin.once('data', () => console.log(process.pid, pid))`;
  const run = start(['run', ...node(script)]);
  const pids = (await run.ask('go')).split(' ').map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);
  await run.kill(signal);
  expect(await run.exited).toBe(exitCode);
  await expect.poll(() => [pids.filter(isRunning), leftovers()]).toEqual([[], []]);
});

test.each(['SIGTERM', 'SIGKILL'])("on a terminal, %s ends the command's child too", async (signal) => {
  const { start, leftovers } = sandbox();
  const script = `const { pid } = child_process.spawn('sleep', ['600']); console.log('pids', process.ppid, process.pid, pid)`;
  // Only standard input is the terminal, and this wrapper keeps it open, so that no hang-up ends the processes.
  const terminal = 'import pty, subprocess, sys; subprocess.run(sys.argv[1:], stdin=pty.openpty()[1]); input()';
  const run = start(['run', ...node(script)], {}, ['python3', '-c', terminal]);
  const [runPid, ...pids] = (await run.nextLine(/^pids/)).split(' ').slice(1).map(Number);
  process.kill(runPid, signal);
  await expect.poll(() => [pids.filter(isRunning), leftovers()]).toEqual([[], []]);
});

test('a command that does not exist is named', async () => {
  const { start, leftovers } = sandbox();
  const run = start(['run', 'no-such-program', '--version']);
  expect(await run.exited).toBe(127);
  expect(run.output).toContain('"no-such-program" was not found');
  expect(leftovers()).toEqual([]);
});
