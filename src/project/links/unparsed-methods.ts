import { type Assignment, type Call, type ClassFacts, type FileFacts, type Method, type Variable } from './facts';
import { LONGEST_PARSE_MS } from './java-syntax';

// Most methods have nothing to do with JMS, and parsing is most of the index's work. So a Java method without
// annotations is parsed only once it is found to contain a word that is looked for. Look facts up through this file.

/** Adds the facts of the unparsed methods whose text passes the test. Returns false if it gave up on a slow file. */
export function parseMethods(facts: FileFacts, test: (text: string) => boolean): boolean {
  const deadline = performance.now() + LONGEST_PARSE_MS;
  for (const method of facts.unparsedMethods) {
    if (!test(method.text)) continue;
    facts.unparsedMethods.delete(method);
    method.parse();
    if (performance.now() < deadline) continue;
    facts.unparsedMethods.clear();
    return false;
  }
  return true;
}

export function parseMethodsMentioning(facts: FileFacts, word: string): void {
  if (facts.unparsedMethods.size === 0 || facts.searchedWords.has(word)) return;
  facts.searchedWords.add(word);
  parseMethods(facts, (text) => hasWord(text, word));
}

function hasWord(text: string, word: string): boolean {
  for (let at = word ? text.indexOf(word) : -1; at >= 0; at = text.indexOf(word, at + 1))
    if (!/\w/.test(text.charAt(at - 1) + text.charAt(at + word.length))) return true;
  return false;
}

// Each result is in the order of the text, whatever the order in which its methods were parsed.

/** The calls of a method, or of a class's constructors, by its simple name. */
export function callsNamed(facts: FileFacts, name: string): Call[] {
  parseMethodsMentioning(facts, name);
  return facts.callsByName.get(name)?.sort((a, b) => a.to - b.to) ?? [];
}

export function assignmentsTo(facts: FileFacts, { name, kind }: Variable): Assignment[] {
  // The method of any other variable has been parsed.
  if (kind === 'field') parseMethodsMentioning(facts, name);
  return facts.assignments.get(name)?.sort((a, b) => a.value.to - b.value.to) ?? [];
}

/** Those that the class itself declares. */
export function methodsNamed({ scope, methods }: ClassFacts, name: string): Method[] {
  parseMethodsMentioning(scope.facts, name);
  return methods.filter((method) => method.name === name).sort((a, b) => (a.bodyAt ?? 0) - (b.bodyAt ?? 0));
}
