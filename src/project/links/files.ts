// Which files the index reads. Paths are relative to the indexed folder, with forward slashes.

export type FileType = 'java' | 'kotlin' | 'xml' | 'settings' | 'build';

/** A larger file is generated, or is data. */
export const LARGEST_FILE = 1_000_000;

const OUTPUT_FOLDERS = new Set(['target', 'build', 'out', 'bin', 'dist', 'classes', 'generated-sources']);

export const baseName = (file: string): string => file.slice(file.lastIndexOf('/') + 1);
export const folderOf = (file: string): string => file.slice(0, Math.max(file.lastIndexOf('/'), 0));

export const isXmlFile = (file: string): boolean => /\.xml$/i.test(file);

export function typeOfFile(file: string): FileType | undefined {
  if (/(^|\/)(pom\.xml|build\.gradle(\.kts)?)$/.test(file)) return 'build';
  if (/\.(properties|ya?ml)$/i.test(file)) return 'settings';
  return file.endsWith('.java') ? 'java' : file.endsWith('.kt') ? 'kotlin' : isXmlFile(file) ? 'xml' : undefined;
}

/** Whether a folder holds tools' data, dependencies or build output. Under `src`, `build` or `out` is a package. */
export function isSkippedFolder(folder: string): boolean {
  // Some repositories keep whole modules under `src`.
  if (/\/(target|build)\/((test-)?classes|resources|generated[\w-]*)(\/|$)/.test(folder)) return true;
  let isInSources = false;
  return folder.split('/').some((name) => {
    isInSources ||= name === 'src';
    return name.startsWith('.') || name === 'node_modules' || (!isInSources && OUTPUT_FOLDERS.has(name));
  });
}

export const isIndexed = (file: string): boolean => typeOfFile(file) !== undefined && !isSkippedFolder(folderOf(file));

export const isTestFile = (file: string): boolean =>
  /(^|\/)(src\/(test\w*|it|\w+Test|\w+-test)|test\/(java|kotlin))\//.test(file);

/** The folder below `src`, as Maven and Gradle use it: `main`, `test`, or another such as `integrationTest`. */
export function sourceSetOf(file: string): string {
  return /(?:^|\/)src\/([^/]+)\/(?:java|kotlin|resources)\//.exec(file)?.[1] ?? (isTestFile(file) ? 'test' : 'main');
}
