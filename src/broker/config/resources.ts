import { basename, parse, resolve } from 'node:path';
import type { ConfigFiles } from './config-files';

/** The file that a path or URL such as `file:${activemq.conf}/broker.ks` names. Undefined if it is not on this machine. */
export type Locate = (resource: string) => string | undefined;

/**
 * A file names paths on its own server. So what is not where it says is looked for from the folder above, which is
 * the real broker's working folder, and then beside the file.
 */
export function locator(files: ConfigFiles): Locate {
  return (resource) => {
    const path = pathOf(resource.trim());
    if (path === undefined) return undefined;
    const named = resolve(files.folder, path);
    // Windows would connect to the host in `\\host\share`, unless the file itself is on that share.
    const { root } = parse(named);
    const onShare = /^[\\/]{2}/.test(path) || /^[\\/]{2}/.test(root) || /^[\\/]\?\?[\\/]/.test(path);
    if (onShare && (root.length === 1 || root !== parse(files.folder).root)) return undefined;
    const places = [
      named,
      resolve(files.folder, '..', path),
      resolve(files.folder, basename(path.replaceAll('\\', '/'))),
    ];
    return places.find((place) => files.exists(place)) ?? named;
  };
}

function pathOf(resource: string): string | undefined {
  // One letter before a colon is a drive.
  const [prefix = '', scheme] = /^([a-z][a-z\d+.-]+)\*?:/i.exec(resource) ?? [];
  const rest = resource.slice(prefix.length);
  if (scheme === undefined) return rest;
  if (scheme === 'classpath') return rest.replace(/^\/+/, '');
  if (scheme.toLowerCase() !== 'file') return undefined;
  return rest
    .replace(/^\/\/(localhost)?(?=\/)/, '')
    .replace(/^\/+(?=[a-z]:)/i, '')
    .replaceAll('%20', ' ');
}
