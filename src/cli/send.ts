import type { Connection } from '../bridge/connection';
import { fileInput, formatProblem, readDestination } from '../files';
import { describeDestinations, importMessages, planImport } from '../operations/import';
import { counted } from '../jms/wording';
import { withConnection } from './connect';
import type { ConnectOptions } from './connect-options';
import { EXIT } from './exit-codes';
import { untilInterrupted } from './interrupt';
import { withProgress } from './progress';
import { note, print } from './terminal';

export interface SendFlags extends ConnectOptions {
  to?: string;
  check?: boolean;
}

export async function send(file: string, { to: toText, check, ...flags }: SendFlags): Promise<void> {
  const to = toText === undefined ? undefined : readDestination(toText);

  /** Sends the file's messages or, without a connection, only checks the file. */
  async function run(connection: Connection | undefined, signal: AbortSignal): Promise<void> {
    const plan = await withProgress((tell) =>
      planImport(fileInput(file), { to, connection, signal, onProgress: (count) => tell(`Checked ${counted(count)}`) }),
    );
    for (const problem of [...plan.notes, ...plan.losses, ...plan.errors]) note(formatProblem(file, problem));
    if (plan.errors.length > 0) {
      note(
        plan.needsDestination
          ? 'Nothing was sent. --to names one destination for the whole file.'
          : 'Nothing was sent.',
      );
      process.exitCode = EXIT.badFile;
      return;
    }
    if (plan.losses.length > 0) process.exitCode = EXIT.incomplete;
    if (plan.count === 0) return print(`${file} holds no message to send.`);
    if (!connection) return print(`${file} would send ${counted(plan.count)} to ${describeDestinations(plan)}.`);

    const { sent, inDoubt, stopped, text } = await withProgress((tell) =>
      importMessages(connection, plan, { signal, onProgress: (count) => tell(`Sent ${counted(count)}`) }),
    );
    if (!stopped) return print(text);
    note(text);
    process.exitCode = sent > 0 || inDoubt ? EXIT.incomplete : 1;
  }

  const start = (connection?: Connection): Promise<void> => untilInterrupted((signal) => run(connection, signal));
  await (check ? start() : withConnection(flags, start));
}
