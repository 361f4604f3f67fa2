import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import type { Handlers, Target } from '../command';
import type { files as feature } from '../manifest/files';
import { connectionChoice, pickConnection } from '../ui/pickers';
import { answered, pick } from '../ui/prompts';
import { chooseConnection, connectionFor } from './chosen-connection';
import { NEW_MESSAGE } from './completions';
import { nameOf } from './documents';
import { sendOncePerClick } from './double-click';
import { exportCommand } from './export';
import { type FileTarget, messageIndexOf } from './lens-target';
import { isMessageFile } from './message-files';
import { askWhereToSave, startFolder } from './save-dialog';
import { inputOf, sendFile } from './send';

const whyNot = ({ messaging }: Connection): string | undefined => messaging.whyNot('send');

export const fileCommands: Handlers<typeof feature> = {
  async 'jms.sendFile'(context, target: FileTarget, { args }) {
    const uri = messageFileOf(target);
    const index = messageIndexOf(target);
    const send = async (): Promise<void> => {
      // The text is taken first, since it can be edited while the connection is being made.
      const input = await inputOf(uri, index);
      const named = target.connection ?? connectionFor(context, uri);
      const connection = await pickConnection(context, { connection: named }, { title: 'Send Message File', whyNot });
      // A code lens shows the connection's name, but a menu or the palette does not, so confirm for an external broker.
      const askFirst = !target.connection && !connection.startable;
      await sendFile(context, connection, { uri, input, to: target.destination, askFirst });
    };
    const isClick = target.lens !== undefined || args[0] instanceof vscode.Uri;
    await (isClick ? sendOncePerClick(context, `${uri.toString()} ${index} ${target.connection?.id}`, send) : send());
  },

  async 'jms.chooseFileConnection'(context, target) {
    const uri = messageFileOf(target);
    const options = { title: `Send ${nameOf(uri)} to`, placeholder: 'Connection' };
    await chooseConnection(context, uri, await pick(context.connections.all().map(connectionChoice), options));
  },

  async 'jms.newMessageFile'(context) {
    const uri = await askWhereToSave(context, 'New Message File', 'messages');
    await vscode.workspace.fs.writeFile(uri, new Uint8Array());
    const editor = await vscode.window.showTextDocument(uri);
    await editor.insertSnippet(new vscode.SnippetString(NEW_MESSAGE));
  },

  'jms.export': exportCommand,

  async 'jms.import'(context, target) {
    const title = 'Import Messages';
    const connection = await pickConnection(context, target, { title, whyNot });
    const filters = {
      'Message files, JMSToolBox templates, dumps of the tool "a"': ['yaml', 'yml', 'jtb', 'json'],
      'All files': ['*'],
    };
    const uri =
      target.uri ?? answered((await vscode.window.showOpenDialog({ title, filters, defaultUri: startFolder() }))?.[0]);
    await sendFile(context, connection, { uri, input: await inputOf(uri), to: target.destination, askFirst: true });
  },
};

function messageFileOf({ uri }: Target): vscode.Uri {
  const document = vscode.window.activeTextEditor?.document;
  const found = uri ?? (document && isMessageFile(document) ? document.uri : undefined);
  if (!found) throw new Error('Open a message file first. Its name ends in .jms.yaml.');
  return found;
}
