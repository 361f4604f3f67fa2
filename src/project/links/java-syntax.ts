import { parser } from '@lezer/java';

/** A node of Lezer's tree, as plain data. Comments are left out, and so is the wrapper around what is in error. */
export interface JavaNode {
  name: string;
  from: number;
  to: number;
  isExpression: boolean;
  /** Set inside a lambda, where `return` does not leave the method. */
  inLambda: boolean;
  children: JavaNode[];
}

const EXPRESSION =
  /(Expression|Literal|ArrayInitializer)$|^(TextBlock|null|this|super|Identifier|(Field|Array)Access|Method(Invocation|Reference))$/;
const IS_EXPRESSION = parser.nodeSet.types.map(({ name }) => EXPRESSION.test(name));

/** Recovering from errors is far slower than parsing, so a file that is not Java at all could take minutes. */
const LONGEST_PARSE_MS = 2000;

/** Of a file with errors, it returns what parses. */
export function parseJava(text: string): JavaNode {
  const parse = parser.startParse(withoutNewerSyntax(text));
  const deadline = performance.now() + LONGEST_PARSE_MS;
  let tree = parse.advance();
  for (let steps = 1; !tree; steps++) {
    if (steps % 1024 === 0 && performance.now() > deadline) throw new Error('It takes too long to parse.');
    tree = parse.advance();
  }
  const cursor = tree.cursor();
  function addTo(siblings: JavaNode[], inLambda: boolean): void {
    const { type, from, to } = cursor;
    const { name } = type;
    if (type.isSkipped) return;
    const children = type.isError ? siblings : [];
    if (!type.isError) siblings.push({ name, from, to, isExpression: IS_EXPRESSION[type.id]!, inLambda, children });
    if (!cursor.firstChild()) return;
    do addTo(children, name === 'LambdaExpression' || (inLambda && name !== 'ClassBody'));
    while (cursor.nextSibling());
    cursor.parent();
  }
  const top: JavaNode[] = [];
  addTo(top, false);
  return top[0]!;
}

/** A comment, a string or a character, in which no rule applies, or else a `case` label with a pattern. */
const PATTERN_LABEL =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""[^]*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|(\bcase\s+(?:null\s*,\s*default|(?:final\s+)?[A-Z][\w.]*(?:<[^;{}()]{0,200}>)?(?:\s+\w|\s*\()[^;{}]{0,400}?)\s*(?=->|:\s))|(?<=\binstanceof\s{1,9}[\w.]{1,200})(\([\w\s.,<>?()]{0,400}?\)(?=\s*(?:\)\s*[^\s,)]|&&|\|\||[;?])))/g;

/** The grammar lacks Java 21's patterns in `case` and for records. They are overwritten, so that no offset moves. */
function withoutNewerSyntax(text: string): string {
  if (!/\bcase\s+(?:null|final\s|[A-Z][\w.]*\s*[\w(<]*[\s(<]\w)|\binstanceof\s+[\w.]+\(/.test(text)) return text;
  return text.replace(PATTERN_LABEL, (whole, label?: string, components?: string) =>
    label ? 'case 0'.padEnd(whole.length) : components ? ' '.repeat(whole.length) : whole,
  );
}
