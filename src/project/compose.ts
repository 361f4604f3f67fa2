import { parseEnv } from 'node:util';
import type { ProjectBroker } from './project-broker';
import { parseYaml, type ProjectFile } from './settings';

// The ActiveMQ and Artemis containers of a compose file, at the ports that it publishes on this machine.

const BROKER_IMAGE = /activemq|artemis|amq-?broker/i;
/** The ports inside a container, best first. */
const SCHEMES = [
  [61_616, 'tcp'],
  [61_617, 'ssl'],
  [61_613, 'stomp'],
] as const;
/** The variables that the common images take their login from. */
const USER_VARIABLES = [
  'ACTIVEMQ_CONNECTION_USER',
  'ARTEMIS_USER',
  'ARTEMIS_USERNAME',
  'AMQ_USER',
  'ACTIVEMQ_USERNAME',
];

type Mapping = Record<string, unknown>;
type Interpolate = (value: unknown) => string;

export const isComposeFile = (name: string): boolean => /^(docker-)?compose.*\.ya?ml$/i.test(name);

/** `dotEnv` is the `.env` beside the file. The environment is never read, so a workspace cannot have its secrets sent. */
export function brokersInCompose({ name, text }: ProjectFile, dotEnv: ProjectFile | undefined): ProjectBroker[] {
  const variables = parseEnv(dotEnv?.text ?? '');
  const interpolate: Interpolate = (value) => (typeof value === 'string' ? withVariables(value, variables) : '');
  return Object.entries(servicesIn(text)).flatMap(([service, value]) => {
    const { image, build, ports, environment, network_mode: network } = asMapping(value);
    const builtFrom = `${service} ${interpolate(asMapping(build).context ?? build)}`;
    if (!BROKER_IMAGE.test(build === undefined ? interpolate(image) : `${interpolate(image)} ${builtFrom}`)) return [];
    const published = network === 'host' ? ['61616:61616'] : Array.isArray(ports) ? ports : [];
    const [url] = SCHEMES.flatMap(([port, scheme]) =>
      published.flatMap((entry) => addressOf(entry, port, interpolate) ?? []).map((at) => `${scheme}://${at}`),
    );
    return url ? { url, ...loginOf(environment, interpolate), service, file: name } : [];
  });
}

function servicesIn(text: string): Mapping {
  try {
    const root = asMapping(parseYaml(text)[0]?.toJS());
    // In the first version of the format, the services stand at the top.
    return asMapping(root.services ?? root);
  } catch {
    // The file has a YAML alias that is undefined or circular.
    return {};
  }
}

const asMapping = (value: unknown): Mapping => (typeof value === 'object' && value !== null ? (value as Mapping) : {});

/** Where an entry of `ports` publishes the container's port. Undefined if it does not, or if Docker picks the port. */
function addressOf(entry: unknown, port: number, interpolate: Interpolate): string | undefined {
  const { host_ip: ip, published, target } = asMapping(entry);
  const short = typeof entry === 'string' ? entry : [ip ?? '', published, target].join(':');
  const parts = /^(?:(.*):)?(\d+|\$\{[^}]*\})(?:-\d+)?:(\d+)(?:-(\d+))?(?:\/tcp)?$/.exec(interpolate(short).trim());
  if (!parts) return undefined;
  const [, host = '', outside = '', first, last = first] = parts;
  if (port < Number(first) || port > Number(last)) return undefined;
  const reachable = /^(0\.0\.0\.0|\[?::\]?|)$/.test(host) ? 'localhost' : host.replace(/^[\da-f]*:[\da-f:]*$/i, '[$&]');
  return `${reachable}:${outside.startsWith('$') ? outside : Number(outside) + port - Number(first)}`;
}

function loginOf(environment: unknown, interpolate: Interpolate): Pick<ProjectBroker, 'userName' | 'password'> {
  const values = Array.isArray(environment)
    ? Object.fromEntries(environment.map((line) => /^([^=]*)=?(.*)$/s.exec(String(line))!.slice(1)))
    : asMapping(environment);
  const user = USER_VARIABLES.find((name) => values[name]);
  if (!user) return {};
  return { userName: interpolate(values[user]), password: interpolate(values[user.replace(/USER.*/, 'PASSWORD')]) };
}

/** A variable with no value and no default stays as `${NAME}`, for the user to fill in. */
function withVariables(text: string, variables: NodeJS.Dict<string>): string {
  return text.replace(
    /\$(?:\$|(\w+)|\{(\w+)(?:(:?[-?])([^}]*))?\})/g,
    (_, bare?: string, braced?: string, operator?: string, fallback?: string) => {
      const name = bare ?? braced;
      if (name === undefined) return '$';
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      if (operator === ':-') return value || fallback!;
      return value ?? (operator === '-' ? fallback! : `\${${name}}`);
    },
  );
}
