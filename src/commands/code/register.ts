import * as vscode from 'vscode';
import type { Context } from '../context';

/** Every Spring XML file names one of these near its start. So do Camel's and Blueprint's files, and ejb-jar.xml. */
const SPRING_XML = /springframework\.org\/|camel\.apache\.org\/|osgi\.org\/xmlns\/blueprint|<ejb-jar/;
const XML_HEAD = new vscode.Range(0, 0, 100, 0);

/** Loads the lenses, and with them the index, when the first source file is opened. */
export function registerCodeLinks(context: Context): void {
  let started = false;
  const start = (document: vscode.TextDocument): void => {
    if (started || !isSource(document)) return;
    started = true;
    void context.report.catching(async () => (await import('./language')).supportSourceFiles(context));
  };
  context.own(vscode.workspace.onDidOpenTextDocument(start));
  vscode.workspace.textDocuments.forEach(start);
}

/** Goes by the file's name, since VS Code knows Kotlin only through another extension. */
function isSource(document: vscode.TextDocument): boolean {
  const { uri } = document;
  const suffix = /\.(java|kt|xml)$/.exec(uri.path)?.[1];
  if (!suffix || uri.scheme !== 'file' || !vscode.workspace.getWorkspaceFolder(uri)) return false;
  return suffix !== 'xml' || SPRING_XML.test(document.getText(XML_HEAD));
}
