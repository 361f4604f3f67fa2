import { FileExistsError } from '../files';
import { formatDestination, isTopic, parseDestination } from '../jms/destination';
import { describeExport, exportMessages } from '../operations/export';
import { counted } from '../jms/wording';
import { withConnection } from './connect';
import type { ConnectOptions } from './connect-options';
import { EXIT } from './exit-codes';
import { untilInterrupted } from './interrupt';
import { withProgress } from './progress';
import { note, print } from './terminal';

export interface ExportFlags extends ConnectOptions {
  selector?: string;
  force?: boolean;
}

export async function exportQueue(
  name: string,
  file: string,
  { selector, force, ...flags }: ExportFlags,
): Promise<void> {
  const destination = parseDestination(name);
  if (isTopic(destination))
    throw new Error(`${formatDestination(destination)} keeps no messages to export. Name a queue.`);

  const report = await withConnection(flags, (connection) =>
    untilInterrupted((signal) =>
      withProgress((tell) =>
        exportMessages({ connection, source: { kind: 'queue', destination }, selector }, file, {
          replace: force,
          signal,
          onProgress: (count) => tell(`Exported ${counted(count)}`),
        }),
      ),
    ),
  ).catch((error) => {
    throw error instanceof FileExistsError ? new Error(`${error.message} Add --force to replace it.`) : error;
  });
  await print(describeExport(report, file));
  report.missing.forEach(note);
  if (report.missing.length > 0) process.exitCode = EXIT.incomplete;
}
