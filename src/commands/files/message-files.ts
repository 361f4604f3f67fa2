import * as vscode from 'vscode';

export const MESSAGE_FILES: vscode.DocumentSelector = { pattern: '**/*.jms.{yaml,yml}' };

export const isMessageFile = (document: vscode.TextDocument): boolean =>
  vscode.languages.match(MESSAGE_FILES, document) > 0;
