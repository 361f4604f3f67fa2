import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { startServer, type Broker, type Server } from '../broker.ts';
import { classPathOf, startJvm } from '../java.ts';
import { jarsOf, QUICK_START } from '../maven.ts';
import { freePort } from '../ports.ts';
import * as xml from './activemq-xml.ts';
import { certificates, type Certificates } from './certificates.ts';

// ActiveMQ Classic 6, assembled from its jars. Jolokia runs as an agent, at the path and with the login and policy
// that the distribution's web console gives it; the console's pages are left out.

export interface Jolokia {
  url: string;
  user: string;
  password: string;
}

/** As it ships: OpenWire without a login, no scheduler or statistics plugin, and a Jolokia that refuses changes. */
export async function startStockActiveMq(): Promise<Server & { jolokia: Jolokia }> {
  const port = await freePort();
  const jolokia = await jolokiaAddress();
  const connector = `tcp://127.0.0.1:${port}?maximumConnections=1000&wireFormat.maxFrameSize=10485760`;
  const config = xml.broker({ connectors: [connector], elements: [xml.stockPolicy] });
  const server = await startActiveMq(port, config, { jolokia, policy: xml.jolokiaPolicy({ allowChanges: false }) });
  return Object.assign(server, { jolokia });
}

export interface FullActiveMq extends Broker {
  sslUrl: string;
  stompSslUrl: string;
  wsUrl: string;
  wssUrl: string;
  /** OpenWire and STOMP over TLS that demand a client certificate. */
  clientCertificateUrl: string;
  stompClientCertificateUrl: string;
  certificates: Certificates;
  logins: typeof xml.logins;
  jolokia: Jolokia;
}

/** Every transport, a required login, the scheduler, the statistics plugin, and a Jolokia that allows changes. */
export async function startFullActiveMq(): Promise<FullActiveMq> {
  const address = async (scheme: string) => `${scheme}://127.0.0.1:${await freePort()}`;
  const [port, stompPort] = [await freePort(), await freePort()];
  const urls = {
    stompUrl: `stomp://127.0.0.1:${stompPort}`,
    sslUrl: await address('ssl'),
    stompSslUrl: await address('stomp+ssl'),
    wsUrl: await address('ws'),
    wssUrl: await address('wss'),
  };
  const mutual = { clientCertificateUrl: await address('ssl'), stompClientCertificateUrl: await address('stomp+ssl') };
  const stores = await certificates();
  const jolokia = await jolokiaAddress();
  const config = xml.broker({
    scheduler: true,
    connectors: [
      `tcp://127.0.0.1:${port}`,
      ...Object.values(urls),
      ...Object.values(mutual).map((url) => `${url}?needClientAuth=true`),
    ],
    elements: [xml.stockPolicy, xml.plugins(xml.statistics, xml.security), xml.sslContext(stores)],
  });
  const server = await startActiveMq(port, config, { jolokia, policy: xml.jolokiaPolicy({ allowChanges: true }) });
  return Object.assign(server, urls, mutual, { stompPort, certificates: stores, logins: xml.logins, jolokia });
}

/** What our broker stands in for: OpenWire and STOMP, default policies, no login, the scheduler and statistics. */
export async function startReferenceActiveMq({ jvmFlags = QUICK_START } = {}): Promise<Broker> {
  const [port, stompPort] = [await freePort(), await freePort()];
  const stompUrl = `stomp://127.0.0.1:${stompPort}`;
  const config = xml.broker({
    scheduler: true,
    connectors: [`tcp://127.0.0.1:${port}`, stompUrl],
    elements: [xml.plugins(xml.statistics)],
  });
  return Object.assign(await startActiveMq(port, config, undefined, jvmFlags), { stompPort, stompUrl });
}

/** Runs a configuration file that is already on disk. Its placeholders get `defines`, as system properties. */
export async function startActiveMqWith(
  file: string,
  port: number,
  defines: Record<string, string>,
  jvmFlags = QUICK_START,
): Promise<Server> {
  const classPath = await classPathOf('servers', 'server');
  return startServer({
    port,
    ready: /^ready$/,
    launch: (folder) =>
      startJvm(classPath, 'servers.ActiveMq', [file, ''], {
        jvmFlags: [...jvmFlags, '-Xms64M', '-Xmx1G'],
        properties: {
          'activemq.data': folder,
          'activemq.conf': path.dirname(file),
          'java.security.auth.login.config': path.join(path.dirname(file), 'login.config'),
          'org.slf4j.simpleLogger.defaultLogLevel': 'info',
          ...defines,
        },
      }),
  });
}

async function jolokiaAddress(): Promise<Jolokia> {
  return { url: `http://127.0.0.1:${await freePort()}/api/jolokia`, user: 'admin', password: 'admin' };
}

async function startActiveMq(
  port: number,
  config: string,
  management?: { jolokia: Jolokia; policy: string },
  jvmFlags = QUICK_START,
): Promise<Server> {
  const classPath = await classPathOf('servers', 'server');
  const jars = path.dirname(await jarsOf('test/java', 'server'));
  return startServer({
    port,
    ready: /^ready$/,
    launch(folder) {
      const save = (name: string, text: string) => {
        writeFileSync(path.join(folder, name), text);
        return path.join(folder, name);
      };
      const agent = management ? [jolokiaAgent(jars, management.jolokia, save('jolokia.xml', management.policy))] : [];
      return startJvm(classPath, 'servers.ActiveMq', [save('activemq.xml', config), management?.jolokia.url ?? ''], {
        jvmFlags: [...jvmFlags, '-Xms64M', '-Xmx1G', ...agent],
        properties: { 'activemq.data': folder, 'org.slf4j.simpleLogger.defaultLogLevel': 'info' },
      });
    },
  });
}

function jolokiaAgent(jars: string, { url, user, password }: Jolokia, policyFile: string): string {
  const policyLocation = pathToFileURL(policyFile).href;
  const { hostname: host, port, pathname: agentContext } = new URL(url);
  const quiet = { discoveryEnabled: false, agentId: 'test', disableDetectors: true };
  const options = Object.entries({ host, port, agentContext, user, password, policyLocation, ...quiet });
  const jar = path.join(jars, 'jolokia-agent-jvm-2.6.0-javaagent.jar');
  return `-javaagent:${jar}=${options.map((option) => option.join('=')).join(',')}`;
}
