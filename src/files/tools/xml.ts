import sax from 'sax';

export interface XmlElement {
  name: string;
  text: string;
  children: XmlElement[];
}

/** Elements and their text, which is all a template has. */
export function parseXml(xml: string): XmlElement {
  const document: XmlElement = { name: '', text: '', children: [] };
  const open = [document];
  const parser = sax.parser(true, { strictEntities: true });
  const refuse = (cause: string): never => {
    throw new Error(`The XML is damaged on line ${parser.line + 1}: ${cause.split('\n', 1).join()}.`);
  };
  parser.onopentag = ({ name }) => {
    const element = { name, text: '', children: [] };
    open.at(-1)!.children.push(element);
    open.push(element);
    if (document.children.length > 1) refuse('A file holds only one template');
  };
  parser.onclosetag = () => open.pop();
  parser.ontext = parser.oncdata = (text) => (open.at(-1)!.text += text);
  parser.ondoctype = () => refuse('A template has no DOCTYPE');
  parser.onerror = ({ message }) => refuse(message);
  // XML reads every line end as LF, which sax leaves to its caller.
  parser.write(xml.replace(/\r\n?/g, '\n')).close();
  return document.children[0] ?? refuse('It has no element');
}
