import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import type { MessageSource } from '../../jms/browsing';
import { describeExport, exportMessages, type ExportRequest } from '../../operations/export';
import { counted, formatNumber } from '../../jms/wording';
import type { Target } from '../command';
import type { Context } from '../context';
import { sourceOf } from '../purge';
import { pickConnection, pickDestination } from '../ui/pickers';
import { nameOf } from './documents';
import { askWhereToSave } from './save-dialog';

const SHOWN_MISSING = 3;

/** The browser adds its selected rows, or its search, to the target. With a `uri`, no dialog asks for the file. */
export async function exportCommand(
  context: Context,
  target: Target & Pick<ExportRequest, 'messages' | 'search'>,
): Promise<void> {
  const { report } = context;
  const title = 'Export Messages';
  const whyNot = ({ messaging }: Connection): string | undefined => messaging.whyNot('copy');
  const connection = await pickConnection(context, target, { title, whyNot });
  const source: MessageSource = sourceOf(target) ?? {
    kind: 'queue',
    destination: await pickDestination(connection, target, { title, kind: 'queue' }),
  };
  const uri = target.uri ?? (await askWhereToSave(context, title, nameOfSource(source)));
  if (uri.scheme !== 'file') throw new Error('Choose a file on the machine that the workspace is on.');

  const { messages, selector, search } = target;
  const result = await report.progress(`Exporting to ${nameOf(uri)}`, (signal, tell) =>
    exportMessages({ connection, source, messages, selector, search }, uri.fsPath, {
      // The user has agreed to replace a file chosen in the dialog.
      replace: !target.uri,
      signal,
      onProgress: (count, total) => tell(total ? `${formatNumber(count)} of ${counted(total)}` : counted(count)),
    }),
  );
  const { missing } = result;
  const text = describeExport(result, nameOf(uri));
  const actions = { Open: () => vscode.commands.executeCommand('vscode.open', uri) };
  if (missing.length === 0) return report.info(text, actions);
  const more =
    missing.length > SHOWN_MISSING ? [`The end of the file names ${missing.length - SHOWN_MISSING} more.`] : [];
  report.warn([text, ...missing.slice(0, SHOWN_MISSING), ...more].join(' '), actions);
}

function nameOfSource(source: MessageSource): string {
  return 'destination' in source ? source.destination.name : 'name' in source ? source.name : source.kind;
}
