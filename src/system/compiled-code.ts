import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { Script } from 'node:vm';

// V8's compiled code, in a file for each script. The file ends with the script's name, which shows that it is whole.

export function readCompiledCode(folder: string, name: string): Buffer | undefined {
  try {
    const bytes = readFileSync(`${folder}/${name}.bin`);
    const end = bytes.length - name.length;
    return bytes.toString('latin1', end) === name ? bytes.subarray(0, end) : undefined;
  } catch {
    // The script is then compiled from its source.
    return undefined;
  }
}

/** Saves all that has been compiled of these scripts so far. Other processes may read and save at the same time. */
export function saveCompiledCode(folder: string, scripts: Map<string, Script>): void {
  const draft = `${folder}/${Math.random().toString(36).slice(2)}.new`;
  try {
    mkdirSync(folder, { recursive: true });
    for (const [name, script] of scripts) {
      writeFileSync(draft, Buffer.concat([script.createCachedData(), Buffer.from(name)]));
      renameSync(draft, `${folder}/${name}.bin`);
    }
  } catch {
    // The installation may be read-only. Everything works without compiled code, and only starts more slowly.
  }
}
