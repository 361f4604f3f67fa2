import * as vscode from 'vscode';
import type { Context } from '../context';
import { completionsAt } from './completion';
import { hoverAt } from './hover';
import { Lenses } from './lenses';
import { References } from './references';
import { showWarnings } from './warnings';

const SOURCE_FILES: vscode.DocumentSelector = { scheme: 'file', pattern: '**/*.{java,kt,xml}' };

/** Lenses, hovers, completion, references and warnings. */
export async function supportSourceFiles(context: Context): Promise<void> {
  const { languages } = vscode;
  const index = await context.code();
  const register = (): void => {
    const references = new References(index);
    context.own(languages.registerCodeLensProvider(SOURCE_FILES, context.own(new Lenses(context, index))));
    context.own(languages.registerDefinitionProvider(SOURCE_FILES, references));
    context.own(languages.registerReferenceProvider(SOURCE_FILES, references));
    context.own(
      languages.registerHoverProvider(SOURCE_FILES, {
        provideHover: ({ uri }, position) => hoverAt(context, index, uri, position),
      }),
    );
    context.own(
      languages.registerCompletionItemProvider(
        SOURCE_FILES,
        { provideCompletionItems: (document, position) => completionsAt(context, index, document, position) },
        '"',
      ),
    );
    showWarnings(context, index);
    void vscode.commands.executeCommand('setContext', 'jms.hasPlaces', true);
  };

  // A provider alone adds items to the editor's menu, so a workspace without JMS gets none.
  if (index.places().length > 0) return register();
  const waiting = context.own(
    index.onDidChange(() => {
      if (index.places().length === 0) return;
      waiting.dispose();
      register();
    }),
  );
}
