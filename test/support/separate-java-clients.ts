import { type JavaClients, startJavaClients } from './java-clients.ts';

/** Java clients that each have a JVM of their own, so that each is an application. */
export function separateJavaClients(): JavaClients {
  const jvms: JavaClients[] = [];
  return {
    async connect(...args) {
      const jvm = await startJavaClients();
      jvms.push(jvm);
      return jvm.connect(...args);
    },
    stop: async () => void (await Promise.all(jvms.splice(0).map((jvm) => jvm.stop()))),
  };
}
