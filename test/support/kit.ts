import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { installKit } from '../../scripts/kit/install.ts';
import { filesBelow } from '../../scripts/kit/jars.ts';
import { thisPlatform } from '../../scripts/kit/platforms.ts';
import { cacheFolder, exclusively, fingerprint, root } from './cache.ts';

/** A Maven repository for this checkout alone, so that tests never replace the artifacts that you installed. */
export const kitRepository = path.join(cacheFolder, `kit-repository-${fingerprint(root)}`);

/** Installs the Java artifacts for this platform, unless java/ and dist/ are unchanged, and returns their repository. */
export async function installedKit(): Promise<string> {
  await exclusively(`${kitRepository}.lock`, async () => {
    const stamp = path.join(kitRepository, 'installed.txt');
    const sources = fingerprint(['java', 'dist/cli', 'scripts/kit'].map(sourcesBelow));
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === sources) return;
    rmSync(stamp, { force: true });
    console.log(`Building the Java artifacts with Maven into ${kitRepository}`);
    await installKit([thisPlatform()], kitRepository);
    writeFileSync(stamp, sources);
  });
  return kitRepository;
}

function sourcesBelow(folder: string): string[] {
  return filesBelow(path.join(root, folder))
    .filter((file) => !/(^|\/)target\/|\.map$/.test(file))
    .map((file) => file + readFileSync(path.join(root, folder, file), 'utf8'));
}
