/** Gives a name the ending of a message file: both `plain` and `plain.yaml` become `plain.jms.yaml`. */
export function messageFileName(name: string): string {
  const [ending = ''] = /(\.jms)?(\.ya?ml)?\.?$/i.exec(name) ?? [];
  return `${name.slice(0, name.length - ending.length)}.jms.${/yml/i.test(ending) ? 'yml' : 'yaml'}`;
}
