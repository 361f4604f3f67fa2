/** The name with the ending by which the editor knows a message file: `plain` and `plain.yaml` give `plain.jms.yaml`. */
export function messageFileName(name: string): string {
  const [ending = ''] = /(\.jms)?(\.ya?ml)?\.?$/i.exec(name) ?? [];
  return `${name.slice(0, name.length - ending.length)}.jms.${/yml/i.test(ending) ? 'yml' : 'yaml'}`;
}
