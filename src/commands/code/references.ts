import * as vscode from 'vscode';
import { type CodeIndex, uriOf, type WorkspacePlace } from './code-index';
import { otherSideOf } from '../../project/links/matching';
import { editorRange, placesAt } from './positions';

type Question = 'vscode.executeDefinitionProvider' | 'vscode.executeReferenceProvider';

/** Go to Definition leads from a destination's name to the other side. Find References lists both sides. */
export class References implements vscode.DefinitionProvider, vscode.ReferenceProvider {
  /** The questions that are being put to the other extensions. VS Code puts each to this provider too. */
  private readonly asking = new Set<string>();

  constructor(private readonly index: CodeIndex) {}

  async provideDefinition(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.LocationLink[]> {
    const places = await this.ownPlacesAt('vscode.executeDefinitionProvider', document, position);
    const others = places.flatMap((place) => otherSideOf(place, this.index.places()));
    return locationsOf(others).map(({ uri, range }) => ({
      originSelectionRange: editorRange(places[0]!.range),
      targetUri: uri,
      targetRange: range,
    }));
  }

  async provideReferences(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.Location[]> {
    const places = await this.ownPlacesAt('vscode.executeReferenceProvider', document, position);
    const all = this.index.places();
    // A queue and a topic of one name are both listed, since that is the mistake to find.
    const namesakes = all.filter(
      ({ destination }) => destination !== null && places.some((own) => own.destination === destination),
    );
    return locationsOf([...namesakes, ...places.flatMap((place) => otherSideOf(place, all))]);
  }

  /**
   * VS Code joins the answers of all extensions. On a constant, ours would turn the Java extension's jump to its
   * declaration into a list, so outside a string we answer only if nobody else does.
   */
  private async ownPlacesAt(
    question: Question,
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<WorkspacePlace[]> {
    const key = `${question} ${document.uri.toString()} ${position.line} ${position.character}`;
    if (this.asking.has(key)) return [];
    const places = await placesAt(this.index, document.uri, position);
    if (places.length === 0 || isInString(document, editorRange(places[0]!.range).start, position)) return places;
    this.asking.add(key);
    try {
      const answers = await vscode.commands.executeCommand<unknown[]>(question, document.uri, position);
      return answers.length === 0 ? places : [];
    } finally {
      this.asking.delete(key);
    }
  }
}

function isInString(document: vscode.TextDocument, start: vscode.Position, position: vscode.Position): boolean {
  const before = document.getText(new vscode.Range(start, position)).replace(/\\./g, '');
  return before.split('"').length % 2 === 0;
}

function locationsOf(places: WorkspacePlace[]): vscode.Location[] {
  const distinct = new Map(places.map((place) => [JSON.stringify([place.root, place.file, place.range]), place]));
  return Array.from(distinct.values(), (place) => new vscode.Location(uriOf(place), editorRange(place.range)));
}
