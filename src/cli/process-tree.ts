/**
 * A process and all below it, or only that process where there is no `ps`. The cleaner of a temporary folder runs this
 * function from its source text, so it must not use anything outside itself.
 */
export function processTree(root: number): number[] {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { stdout } =
    process.platform === 'win32' ? {} : spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' });
  const rows = (stdout ?? '').split('\n').map((row) => row.trim().split(/\s+/).map(Number));
  const tree = new Set([root]);
  for (const known of tree) for (const [pid, parent] of rows) if (parent === known) tree.add(pid!);
  return [...tree];
}
