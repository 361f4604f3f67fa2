import { parseXml, XmlDocumentType, XmlElement, XmlError, XmlText } from '@rgrove/parse-xml';
import { ConfigElement, type Resolve } from './element';
import { decode, positionsIn, startOf } from './config-files';
import { ConfigError } from './report';

const MAX_DEPTH = 64;
export const MAX_ELEMENTS = 20_000;

/** Parses a configuration file. The parser never reads a DTD or an entity from elsewhere. Throws a ConfigError. */
export function parseConfigXml(file: string, bytes: Buffer, resolve: Resolve): ConfigElement {
  const declared = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)/.exec(bytes.toString('latin1', 0, 200))?.[1];
  // XML allows nothing before its declaration, but a pasted file often has a blank line there.
  const text = decode(file, bytes, declared ?? 'utf-8').replace(/^\s+<\?xml\s[^>]*>/, (start) =>
    start.replace(/[^\n]/g, ' '),
  );
  const at = positionsIn(file, text);
  const tooDeep = `Elements are nested more than ${MAX_DEPTH} deep.`;

  let elementCount = 0;

  function convert(source: XmlElement, depth: number): ConfigElement {
    const position = at(source.start + 1, source.name.length);
    if (depth > MAX_DEPTH) throw new ConfigError(position, tooDeep);
    if (++elementCount > MAX_ELEMENTS)
      throw new ConfigError(position, `A file can have at most ${MAX_ELEMENTS} elements.`);
    const element = new ConfigElement(source.name.replace(/^.*:/, ''), position, resolve);
    // The parser gives no offsets for attributes. It has checked the tag, so this pattern finds each of them.
    const pattern = /(\s+)([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')/y;
    pattern.lastIndex = source.start + 1 + source.name.length;
    for (let count = Object.keys(source.attributes).length; count > 0; count--) {
      const { 1: space, 2: name, index } = pattern.exec(text)!;
      if (/^xmlns(:|$)|^xml:|:(noNamespaceS|s)chemaLocation$/.test(name!)) continue;
      element.attributes.set(name!, {
        text: source.attributes[name!]!,
        position: at(index + space!.length, name!.length),
      });
    }
    element.elements = source.children.flatMap((child) =>
      child instanceof XmlElement ? [convert(child, depth + 1)] : [],
    );
    const content = source.children.map((child) => (child instanceof XmlText ? child.text : '')).join('');
    if (content.trim()) element.content = { text: content, position };
    return element;
  }

  try {
    const { root, children } = parseXml(text, { includeOffsets: true, preserveDocumentType: true });
    const type = children.find((child) => child instanceof XmlDocumentType);
    if (type?.internalSubset?.trim()) {
      throw new ConfigError(at(type.start, 9), 'A DOCTYPE with declarations of its own is not read.');
    }
    return convert(root!, 1);
  } catch (error) {
    // The parser calls itself for each level, so extreme nesting ends in a stack overflow.
    if (error instanceof RangeError) throw new ConfigError(startOf(file), tooDeep);
    if (!(error instanceof XmlError)) throw error;
    // `pos` counts code points.
    const offset = Array.from(text).slice(0, error.pos).join('').length;
    throw new ConfigError(at(offset, 1), `The XML is not well-formed: ${causeOf(error, text)}.`);
  }
}

/** The parser's message without its excerpt, and without the names that it quotes: they can be parts of a password. */
function causeOf({ message }: XmlError, text: string): string {
  const cause = message.replace(/ \(line \d+, column \d+\)[^]*/, '');
  if (/entity|reference/i.test(cause))
    return 'an & must be written as &amp;, and no other entities than XML’s are read';
  if (cause.startsWith('Duplicate attribute')) return 'an attribute is given twice';
  // A tag in the midst of text is a value with an unescaped < in it.
  const [, unclosed] = /^Missing end tag for element (.+)/.exec(cause) ?? [];
  if (unclosed && /[^\s>]/.test(text[text.lastIndexOf(`<${unclosed}`) - 1] ?? '')) return 'a < must be written as &lt;';
  if (cause.startsWith('Unclosed start tag')) return 'a start tag is not closed';
  return cause.replace(/^./, (first) => first.toLowerCase());
}
