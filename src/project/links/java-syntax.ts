import { parser } from '@lezer/java';
import { indexOfLastUpTo } from './lines';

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

const memberParser = parser.configure({ top: 'ClassContent' });

/** Recovering from errors is far slower than parsing, so a file that is not Java at all could take minutes. */
export const LONGEST_PARSE_MS = 2000;

/** A part of a text, from its first character to after its last. */
export interface Range {
  from: number;
  to: number;
}

/** Of a file with errors, it returns what parses. A method without annotations becomes an `UnparsedMethod` node. */
export function parseJava(text: string): JavaNode {
  const deadline = performance.now() + LONGEST_PARSE_MS;
  const methods = methodsIn(text);
  const imports = importsIn(text);
  const unparsed = [...imports, ...methods.filter(({ canWait }) => canWait)];
  const parsed = parse(text, without(unparsed, text.length), deadline);
  const root = parsed.hasErrors && methods.length > 0 ? parseEachBody(text, methods, unparsed, deadline) : parsed.root;
  for (const [index, { from, to }] of unparsed.entries()) {
    const name = index < imports.length ? 'ImportDeclaration' : 'UnparsedMethod';
    const node = { name, from, to, isExpression: false, inLambda: false, children: [] };
    ((index >= imports.length && classBodyAround(root, from)) || root).children.push(node);
  }
  return root;
}

/** Returns the members that an `UnparsedMethod` stands for: one, unless it has errors. */
export function parseMethod(text: string, method: Range): JavaNode[] {
  return parse(text, [method], performance.now() + LONGEST_PARSE_MS, memberParser).root.children;
}

/** The grammar's recovery skips braces, and so loses the methods after an error. Each body is parsed by itself instead. */
function parseEachBody(text: string, methods: MethodRange[], unparsed: Range[], deadline: number): JavaNode {
  const bodies = methods.filter(({ canWait }) => !canWait).map(({ bodyFrom, to }) => ({ from: bodyFrom, to }));
  const statements = new Map(bodies.map((body) => [body.from, parse(text, [body], deadline).root.children]));
  const gaps = [...unparsed, ...bodies.map(({ from, to }) => ({ from: from + 1, to: to - 1 }))];
  const { root } = parse(
    text,
    without(
      gaps.sort((a, b) => a.from - b.from),
      text.length,
    ),
    deadline,
  );
  const fill = (node: JavaNode): void => {
    const [block, ...rest] = (/Block|ConstructorBody/.test(node.name) && statements.get(node.from)) || [];
    if (block) node.children = [...block.children, ...rest];
    else node.children.forEach(fill);
  };
  fill(root);
  return root;
}

/** The ranges between the gaps. */
function without(gaps: Range[], length: number): Range[] {
  return [...gaps, { from: length }]
    .map(({ from }, index) => ({ from: gaps[index - 1]?.to ?? 0, to: from }))
    .filter(({ from, to }) => from < to);
}

function classBodyAround(node: JavaNode, offset: number): JavaNode | undefined {
  const inner = node.children.find(({ from, to }) => from < offset && offset < to);
  return (inner && classBodyAround(inner, offset)) ?? (node.name.endsWith('Body') ? node : undefined);
}

/** Parses the ranges as one text. The nodes have the offsets of the whole text. */
function parse(
  text: string,
  ranges: Range[],
  deadline: number,
  grammar = parser,
): { root: JavaNode; hasErrors: boolean } {
  const parsing = grammar.startParse(forGrammar(ranges.map(({ from, to }) => text.slice(from, to)).join('')));
  let tree = parsing.advance();
  for (let steps = 1; !tree; steps++) {
    if (steps % 32 === 0 && performance.now() > deadline) throw new Error('It takes too long to parse.');
    tree = parsing.advance();
  }
  const cursor = tree.cursor();
  let hasErrors = false;
  let length = 0;
  const starts = ranges.map(({ from, to }) => (length += to - from) - (to - from));
  const offsetOf = (parsedOffset: number): number => {
    const index = indexOfLastUpTo(starts, parsedOffset);
    return parsedOffset - (starts[index] ?? 0) + (ranges[index]?.from ?? 0);
  };
  function addTo(siblings: JavaNode[], inLambda: boolean): void {
    const { type } = cursor;
    const { name } = type;
    hasErrors ||= type.isError;
    if (type.isSkipped || type.isError) return;
    const children: JavaNode[] = [];
    const isExpression = IS_EXPRESSION[type.id]!;
    const from = offsetOf(cursor.from);
    siblings.push({ name, from, to: Math.max(from, offsetOf(cursor.to - 1) + 1), isExpression, inLambda, children });
    if (!cursor.firstChild()) return;
    do addTo(children, name === 'LambdaExpression' || (inLambda && name !== 'ClassBody'));
    while (cursor.nextSibling());
    cursor.parent();
  }
  const top: JavaNode[] = [];
  addTo(top, false);
  return { root: top[0]!, hasErrors };
}

const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""(?:[^\\]|\\[^])*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/;
/** The imports at the start of the text, up to the first that is not written in the usual way. They need no grammar. */
function importsIn(text: string): Range[] {
  const lines = /(?:\s+|\/\/.*|\/\*[^]*?\*\/|package [\w.]+;)|(import [\w.* ]+;)/gy;
  return [...text.matchAll(lines)].flatMap(({ 1: line, index }) =>
    line ? [{ from: index, to: index + line.length }] : [],
  );
}

const DELIMITER = new RegExp(`[{};@]|${COMMENT_OR_LITERAL.source}`, 'g');
/** What is before the brace of a method that is no constructor, and has only annotations that never matter. */
const UNANNOTATED_HEAD =
  /^(?:\s*@(?:Override|Test|Transactional|Deprecated)\s)*[\w\s<>,.?&[\]]*[\w>\]](?<!\b(?:public|protected|private))\s+(?!(?:if|for|while|switch|catch|try|synchronized)\b)[a-z]\w*\s*\([^()@]*\)\s*(?:throws[\w\s.,]+)?$/;

interface MethodRange extends Range {
  bodyFrom: number;
  /** Set if no annotation that may matter is on or in it, so that only its name and the calls in it can matter. */
  canWait: boolean;
}

/** Finds the outermost methods by their braces. There are none if the braces do not match. */
function methodsIn(text: string): MethodRange[] {
  const methods: MethodRange[] = [];
  let depth = 0;
  let open: (Omit<MethodRange, 'to'> & { depth: number }) | undefined;
  let headFrom = 0;
  DELIMITER.lastIndex = 0;
  for (let match; (match = DELIMITER.exec(text));) {
    const { 0: token, index } = match;
    const end = index + token.length;
    if (token === '{') {
      const head = open ? '' : text.slice(Math.max(headFrom, index - 1000), index);
      if (/\)\s*(throws[\w\s.,]+)?$/.test(head) && !/\b(record|new)\s/.test(head))
        open = { from: headFrom, bodyFrom: index, canWait: head.length < 1000 && UNANNOTATED_HEAD.test(head), depth };
      depth++;
    } else if (token === '}' && --depth === open?.depth) {
      methods.push({ ...open, to: end });
      open = undefined;
    } else if (token === '@' && open && !text.startsWith('Override', end)) open.canWait = false;
    const isLeadingComment = !open && token.startsWith('/') && text.slice(headFrom, index).trim() === '';
    if (token === ';' || token === '{' || token === '}' || isLeadingComment) headFrom = end;
  }
  return depth === 0 ? methods : [];
}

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
