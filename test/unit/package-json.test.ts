import { expect, test } from 'vitest';
import packageJson from '../../package.json';
import { manifest } from '../../src/commands/manifest';

test('package.json agrees with src/commands/manifest (if not, run `npm run manifest`)', () => {
  const { activationEvents, capabilities, contributes } = packageJson;
  expect({ activationEvents, capabilities, contributes }).toEqual(manifest);
});
