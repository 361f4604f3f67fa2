import path from 'node:path';
import { readJson, root } from '../../scripts/root.ts';
import { compile, startJvm } from './java.ts';
import { installedKit } from './kit.ts';
import { jarsOf } from './maven.ts';

export type Boot = 'boot-2' | 'boot-4';

const PROJECT = 'test/integration/spring';
/** The shop has both clients. These turn one off, under the names of Spring Boot 2.7 and 4. */
const WITHOUT = {
  activemq: ['autoconfigure.jms.activemq', 'activemq.autoconfigure'].map((name) => `${name}.ActiveMQAutoConfiguration`),
  artemis: ['autoconfigure.jms.artemis', 'artemis.autoconfigure'].map((name) => `${name}.ArtemisAutoConfiguration`),
};

export async function shopClassPath(boot: Boot): Promise<string> {
  return compile(path.join(root, PROJECT, 'app'), await jarsOf(PROJECT, boot), boot === 'boot-2');
}

/** A JVM with the add-on's jar, in which a Spring Boot application with a listener of each kind can be started. */
export async function startShop(boot: Boot) {
  const { version } = readJson<{ version: string }>(path.join(root, 'package.json'));
  const folder = path.join(await installedKit(), 'jms-workbench/jms-workbench-spring', version);
  const classPath = [await shopClassPath(boot), path.join(folder, `jms-workbench-spring-${version}.jar`)];
  const jvm = startJvm(classPath.join(path.delimiter), 'shop.Main', []);
  return {
    start(client: keyof typeof WITHOUT, url: string, properties: Record<string, string | boolean> = {}) {
      const other = WITHOUT[client === 'activemq' ? 'artemis' : 'activemq'];
      const all = {
        'spring.application.name': 'web-shop',
        'spring.autoconfigure.exclude': other.map((name) => `org.springframework.boot.${name}`).join(),
        [`spring.${client}.broker-url`]: url,
        ...properties,
      };
      return jvm.ask(['start', ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)].join(' '));
    },
    /** See Main.java. A send is answered with its JMSMessageID. */
    ask: (line: string) => jvm.ask(line),
    seen: async () => (await jvm.ask('seen')).split('|').filter(Boolean),
    kill: () => jvm.kill(),
  };
}

export type Shop = Awaited<ReturnType<typeof startShop>>;
