/** A broker.xml with these children of `<core>`. `beside` stands after `<core>`. */
export function brokerXml(elements: string, beside = ''): string {
  return `<?xml version="1.0"?>
<configuration xmlns="urn:activemq" xmlns:xi="http://www.w3.org/2001/XInclude">
  <core xmlns="urn:activemq:core">${elements}</core>${beside}
</configuration>`;
}

/** One element for each entry, with the value as its text. */
export function elementsOf(values: Record<string, string | number | boolean>): string {
  return Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('\n');
}

export function addressSetting(match: string, values: Record<string, string | number | boolean>): string {
  return `<address-setting match="${match}">${elementsOf(values)}</address-setting>`;
}

/** `rolesByType` has the roles of each permission. */
export function securitySetting(match: string, rolesByType: Record<string, string>): string {
  const permissions = Object.entries(rolesByType).map(
    ([type, roles]) => `<permission type="${type}" roles="${roles}"/>`,
  );
  return `<security-setting match="${match}">${permissions.join('\n')}</security-setting>`;
}

/** Gives the roles every permission that a client can need. */
export function everything(roles: string): Record<string, string> {
  const things = ['Address', 'DurableQueue', 'NonDurableQueue'].flatMap((thing) => [
    `create${thing}`,
    `delete${thing}`,
  ]);
  return Object.fromEntries(['send', 'consume', 'browse', ...things].map((type) => [type, roles]));
}

/** An address with one anycast queue of its own name. */
export function anycast(name: string, attributes = '', elements = ''): string {
  return `<address name="${name}"><anycast><queue name="${name}" ${attributes}>${elements}</queue></anycast></address>`;
}
