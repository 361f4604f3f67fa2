import * as vscode from 'vscode';
import { formatNumber } from '../jms/wording';
import type { Place } from '../operations/transfers';
import { plain } from '../tree/text';
import type { Prompts } from '../webview/host/services';
import type { Context } from './context';
import { askWhereToSave } from './files/save-dialog';
import { pickConnection, pickDestination } from './ui/pickers';
import { input, itemOf, pick } from './ui/prompts';

/** Lets the pages ask with the same pickers and dialogs as the commands. */
export function promptsForPages(context: Context): Prompts {
  return {
    connect: (connection) => unlessDismissed(context.connections.connect(connection)),
    confirm: (question, action, detail) => context.report.ask(question, action, detail),

    showStatus: (text) => context.report.done(text),
    catching: (work) => void context.report.catching(work),

    async askToSave(fileName) {
      const question = plain(`Do you want to save the changes you made to the message in ${fileName}?`);
      const options = { modal: true, detail: 'Cancel opens the message editor again, with your changes.' };
      const answer = await vscode.window.showWarningMessage(question, options, 'Save', "Don't Save");
      return answer ? (answer === 'Save' ? 'save' : 'discard') : null;
    },

    askWhereToSave: (name) => unlessDismissed(askWhereToSave(context, 'Save Message File', name)),

    pickTarget: (title) => unlessDismissed(pickTarget(context, title)),

    pickOne: (title, choices) =>
      unlessDismissed(
        pick(
          choices.map((choice, value) => ({ ...choice, value })),
          { title },
        ),
      ),

    async exportMessages({ connection, source, messages }) {
      await vscode.commands.executeCommand('jms.export', { connection: connection.id, source, messages });
    },

    async chooseColumns(columns) {
      const items = columns.map(({ id, label, isProperty, shown }) => ({
        ...itemOf({ value: id, label, description: isProperty ? 'property' : undefined }),
        picked: shown,
      }));
      const chosen = await vscode.window.showQuickPick(items, { title: 'Columns', canPickMany: true });
      return chosen?.map(({ value }) => value) ?? null;
    },

    askForRow(rows) {
      const range = `from 1 to ${formatNumber(rows)}`;
      const parse = (text: string): number => {
        const row = Number(text.replace(/[,\s]/g, ''));
        if (Number.isInteger(row) && row >= 1 && row <= rows) return row;
        throw new Error(`Enter a whole number ${range}.`);
      };
      return unlessDismissed(input({ title: 'Go to Row', prompt: `A row ${range}`, parse }));
    },
  };
}

async function pickTarget(context: Context, title: string): Promise<Place> {
  const connection = await pickConnection(context, {}, { title, whyNot: ({ messaging }) => messaging.whyNot('send') });
  return { connection, destination: await pickDestination(connection, {}, { title }) };
}

function unlessDismissed<T>(answer: Promise<T>): Promise<T | null> {
  return answer.catch((error: unknown) => {
    if (error instanceof vscode.CancellationError) return null;
    throw error;
  });
}
