import { expect, onTestFinished, test } from 'vitest';
import { startBroker } from '../../support/broker.ts';
import { startJvm } from '../../support/java.ts';
import { oldClients } from '../../support/old-clients.ts';

test('messages, replies and advisories cross between the Java clients 5.8, 5.10, 5.13 and 5.16', async () => {
  const [{ folders, classPath }, broker] = [await oldClients(), await startBroker()];
  onTestFinished(() => broker.stop());
  const lines = await startJvm(classPath, 'versions.Exchange', [broker.url, ...folders]).finish();
  expect(lines).toEqual([
    ...[9, 10, 11, 12].map((version) => `version ${version}`),
    ...Array(16).fill('[true, 7, group, true, 1099511627776, answer, n > 0, too late, false, news]'),
  ]);
  expect(broker.output).not.toMatch(/refused|was closed|failed/);
});
