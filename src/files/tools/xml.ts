import { limits } from '../../jms/limits';

export interface XmlElement {
  name: string;
  text: string;
  children: XmlElement[];
}

const TOKEN =
  /<!--[^]*?-->|<\?[^]*?\?>|<!\[CDATA\[(?<data>[^]*?)\]\]>|<(?<closes>\/?)(?<name>[\w:.-]+)(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*(?<empty>\/?)>|(?<text>[^<]+)/y;
const ENTITIES = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" }));

/** Elements and their text, which is all a template has. A DOCTYPE is refused, so no entity can be declared. */
export function parseXml(source: string): XmlElement {
  const xml = source.replace(/\r\n?/g, '\n');
  const open: XmlElement[] = [{ name: '', text: '', children: [] }];
  let at = 0;
  const refuse = (cause: string): never => {
    throw new Error(`The XML is damaged on line ${xml.slice(0, at).split('\n').length}: ${cause}.`);
  };
  const unescape = (whole: string, name: string | undefined): string => {
    const code = /^#(\d+|x[\da-f]+)$/i.test(name ?? '') ? Number(`0${name!.slice(1)}`) : Infinity;
    return code <= 0x10ffff
      ? String.fromCodePoint(code)
      : (ENTITIES.get(name ?? '') ?? refuse(`write &amp; for the & in "${whole}"`));
  };
  for (; at < xml.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const { data, closes, name, empty, text } =
      TOKEN.exec(xml)?.groups ?? refuse(`"${xml.slice(at, at + 9)}" starts no element`);
    const parent = open.at(-1)!;
    parent.text += data ?? text?.replace(/&(?:([#\w]{1,10});)?/g, unescape) ?? '';
    if (!name) continue;
    if (closes) {
      if (open.pop()!.name !== name) refuse(`</${name}> closes nothing`);
      continue;
    }
    const element = { name, text: '', children: [] };
    parent.children.push(element);
    if (!empty && open.push(element) > limits.nesting) refuse('it is nested too deep');
  }
  const [{ children, text }, unclosed] = open as [XmlElement, XmlElement?];
  if (unclosed) refuse(`<${open.at(-1)!.name}> is not closed`);
  return children.length === 1 && !text.trim() ? children[0]! : refuse('a file holds exactly one template');
}
