// Builds the Java artifacts from java/ and dist/, and installs them in Maven's local repository.
//   node scripts/kit.ts [--this-platform] [--repository FOLDER]
import { parseArgs } from 'node:util';
import { installKit } from './kit/install.ts';
import { PLATFORMS, thisPlatform } from './kit/platforms.ts';

const { values } = parseArgs({ options: { 'this-platform': { type: 'boolean' }, repository: { type: 'string' } } });
const platforms = values['this-platform'] ? [thisPlatform()] : PLATFORMS;
const version = await installKit(platforms, values.repository);
console.log(
  `Installed jms-workbench:jms-workbench-junit:${version} for ${platforms.map(({ name }) => name).join(', ')}`,
);
