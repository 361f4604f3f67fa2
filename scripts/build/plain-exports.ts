const EXPORT_LIST = /\bexport ?\{([\w$,\s]*)\};(?=\s*(\/\*[^]*\*\/\s*)?\/\/# sourceMappingURL=)/;
const ASSIGNED = /(?<![\w$.])([\w$]+) ?(?:(?:[-+*|&?]{1,2})?=(?![=>])|\+\+|--)|(?:\+\+|--)([\w$]+)/g;
const DECLARED_EMPTY = /(?:\b(?:var|let) |, ?)([\w$]+)(?=[,;])/g;

/**
 * Replaces the list of exports that ends a bundled ES module with a plain `module.exports`. esbuild would export each
 * name through two getters, which slows the start and every call from another file. A variable that may change keeps one.
 */
export function withPlainExports(code: string): string {
  return code.replace(EXPORT_LIST, (_, list: string, _comment, end: number) => {
    const body = code.slice(0, end);
    const writes = [...body.matchAll(ASSIGNED)].map((match) => match[1] ?? match[2]!);
    const writesOf = Map.groupBy(writes, (name) => name);
    const maybeEmpty = new Set(Array.from(body.matchAll(DECLARED_EMPTY), (match) => match[1]));
    const entries = list.split(',').flatMap((entry) => {
      const [local, name = local] = entry.trim().split(' as ');
      if (!local) return [];
      const mayChange = (writesOf.get(local)?.length ?? 0) > (maybeEmpty.has(local) ? 0 : 1);
      return mayChange ? `get ${name}(){return ${local}}` : `${name}:${local}`;
    });
    return `module.exports=Object.defineProperty({${entries.join()}},"__esModule",{value:true});`;
  });
}
