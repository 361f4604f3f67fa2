import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import { root } from '../root.ts';

interface Suite {
  files: string[];
  grep: string | undefined;
  output: string;
  resultFile: string;
}

/** Keeps `import.meta` pointing at each source file, so that the helpers shared with other runners find their files. */
const importMeta: esbuild.Plugin = {
  name: 'import-meta',
  setup(build) {
    build.onLoad({ filter: /\.(ts|mjs)$/ }, async ({ path: filename }) => {
      const meta = { filename, dirname: path.dirname(filename), url: pathToFileURL(filename).href };
      const source = await readFile(filename, 'utf8');
      return {
        contents: source.replace(/import\.meta\.(filename|dirname|url)/g, (_, key: keyof typeof meta) =>
          JSON.stringify(meta[key]),
        ),
        loader: 'ts',
      };
    });
  },
};

/**
 * Bundles the test files into the module that VS Code takes as extensionTestsPath, and returns its path.
 * `output` must be inside the checkout: VS Code then gives the tests the same `vscode` object as the extension.
 */
export async function bundleSuite({ files, grep, output, resultFile }: Suite): Promise<string> {
  const contents = `
    import { runSuite } from './test/support/vscode/mocha';
    const load = () => { ${files.map((file) => `require(${JSON.stringify(path.join(root, file))});`).join(' ')} };
    export const run = () => runSuite(load, ${JSON.stringify({ grep, resultFile })});`;
  const outfile = path.join(output, 'suite.cjs');
  await esbuild.build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    outfile,
    bundle: true,
    platform: 'node',
    packages: 'external',
    plugins: [importMeta],
  });
  return outfile;
}
