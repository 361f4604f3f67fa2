import { parser } from '@lezer/java';

/** A node of Lezer's tree, as plain data. Comments and what is in error are left out. */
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
export function parseJava(original: string): JavaNode {
  const text = forGrammar(original);
  const deadline = performance.now() + LONGEST_PARSE_MS;
  const whole = parse(text, 0, deadline);
  const bodies = whole.hasErrors ? methodBodiesIn(text) : [];
  if (bodies.length === 0) return whole.root;
  // The grammar's recovery skips braces, and so loses the methods after an error. Each body is parsed by itself instead.
  const statements = new Map(
    bodies.map(([from, to]) => [from, parse(text.slice(from, to), from, deadline).root.children]),
  );
  const outline = bodies.map(
    ([from, to], index) => text.slice(bodies[index - 1]?.[1] ?? 0, from) + `{${' '.repeat(to - from - 2)}}`,
  );
  const { root } = parse(outline.join('') + text.slice(bodies.at(-1)![1]), 0, deadline);
  const fill = (node: JavaNode): void => {
    const [block, ...rest] = (/Block|ConstructorBody/.test(node.name) && statements.get(node.from)) || [];
    if (block) node.children = [...block.children, ...rest];
    else node.children.forEach(fill);
  };
  fill(root);
  return root;
}

/** `offset` is where the text is in its file. */
function parse(text: string, offset: number, deadline: number): { root: JavaNode; hasErrors: boolean } {
  const parsing = parser.startParse(text);
  let tree = parsing.advance();
  for (let steps = 1; !tree; steps++) {
    if (steps % 1024 === 0 && performance.now() > deadline) throw new Error('It takes too long to parse.');
    tree = parsing.advance();
  }
  const cursor = tree.cursor();
  let hasErrors = false;
  function addTo(siblings: JavaNode[], inLambda: boolean): void {
    const { type } = cursor;
    const { name } = type;
    hasErrors ||= type.isError;
    if (type.isSkipped || type.isError) return;
    const children: JavaNode[] = [];
    const isExpression = IS_EXPRESSION[type.id]!;
    siblings.push({ name, from: cursor.from + offset, to: cursor.to + offset, isExpression, inLambda, children });
    if (!cursor.firstChild()) return;
    do addTo(children, name === 'LambdaExpression' || (inLambda && name !== 'ClassBody'));
    while (cursor.nextSibling());
    cursor.parent();
  }
  const top: JavaNode[] = [];
  addTo(top, false);
  return { root: top[0]!, hasErrors };
}

/** The outermost pairs of braces that follow a method's parameters. There are none if the braces do not match. */
function methodBodiesIn(text: string): [from: number, to: number][] {
  const code = text.replace(new RegExp(COMMENT_OR_LITERAL, 'g'), blank);
  const bodies: [number, number][] = [];
  let depth = 0;
  let body: { from: number; depth: number } | undefined;
  for (const { 0: brace, index } of code.matchAll(/[{}]/g)) {
    if (brace === '}' && --depth === body?.depth) {
      bodies.push([body.from, index + 1]);
      body = undefined;
    } else if (brace === '{') {
      const before = body ? '' : code.slice(Math.max(index - 1000, 0), index);
      const isMethod = /\)\s*(throws[\w\s.,]+)?$/.test(before) && !/\b(record|new)\s[^;{}]*$/.test(before);
      if (isMethod) body = { from: index, depth };
      depth++;
    }
  }
  return depth === 0 ? bodies : [];
}

const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""(?:[^\\]|\\[^])*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/;
/** The grammar takes these for keywords outside a module's declaration too, so Camel's `.to(…)` would be an error. */
const MODULE_KEYWORD = /\b(?:to|with|exports|opens|uses|provides|requires|transitive)\b/;
/** The grammar takes the end of `List<Set<Order>>` for a shift. */
const NESTED_TYPE_ARGUMENTS = /<[\w\s.,?&[\]<>@]{1,500}>>/;
/** The grammar lacks Java 21's patterns in `case`, and record patterns. */
const CASE_PATTERN =
  /\bcase\s+(?:null\s*,\s*default|[\w.]+(?:<[^;{}()]{0,200}>|\[\])?(?:\s+\w|\s*\()[^;{}]{0,400}?)\s*(?=->|:\s)/;
const RECORD_PATTERN =
  /\binstanceof\s+[\w.]+(?:<[^;{}()]{0,200}>)?\s*\((?:[^;{}()]|\((?:[^;{}()]|\([^;{}()]*\))*\))*\)/;

const blank = (text: string): string => ' '.repeat(text.length);

/** What to write over each piece of syntax. It has the same length, so no offset moves. */
const REWRITES: [RegExp, (text: string) => string][] = [
  [COMMENT_OR_LITERAL, (text) => (text.startsWith('"""') ? text.replaceAll('\\"', '  ') : text)],
  [MODULE_KEYWORD, (text) => `_${text.slice(1)}`],
  [NESTED_TYPE_ARGUMENTS, (text) => `<${withoutTypeArguments(text.slice(1))}`],
  [CASE_PATTERN, (text) => 'case 0'.padEnd(text.length)],
  [RECORD_PATTERN, (text) => 'instanceof A'.padEnd(text.length)],
];
const ANY_REWRITE = new RegExp(REWRITES.map(([pattern]) => `(${pattern.source})`).join('|'), 'g');

/** Overwrites what the grammar gets wrong or lacks. Names and types are read from the original text. */
function forGrammar(text: string): string {
  return text.replace(ANY_REWRITE, (whole, ...groups: unknown[]) => REWRITES[groups.indexOf(whole)]![1](whole));
}

function withoutTypeArguments(text: string): string {
  const shorter = text.replace(/<[^<>]*>/g, blank);
  return shorter === text ? text : withoutTypeArguments(shorter);
}
