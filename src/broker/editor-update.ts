import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, dirname, join } from 'node:path';

// A broker that an editor started runs on the editor's executable. On Windows, VS Code's updater waits 30 seconds
// for every such process to end and then kills it, and all that time the user has no editor.

const CHECK_EVERY_MS = 1000;

export interface Editor {
  executable: string;
  /** The local socket that VS Code listens on for as long as it runs. Its name is the same after a restart. */
  socket: string;
}

/** Calls back when the editor has quit while an update is ready to be installed. */
export function whenEditorQuitsToUpdate({ executable, socket }: Editor, listener: () => void): void {
  const [folder, name] = [dirname(executable), basename(executable)];
  // The installer unpacks the new executable to one of these, depending on VS Code's version.
  const updates = [join(folder, '_', name), join(folder, `new_${name}`)];
  const timer = setInterval(() => {
    if (!updates.some((file) => existsSync(file))) return;
    const probe = connect(socket, () => probe.destroy());
    probe.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') return;
      clearInterval(timer);
      listener();
    });
  }, CHECK_EVERY_MS).unref();
}
