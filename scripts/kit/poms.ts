// The poms that depend on which platforms are built.
import { NODE_VERSION, type Platform } from './platforms.ts';

const GROUP = '<groupId>jms-workbench</groupId>';

function pom(artifactId: string, version: string, content: string): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  ${GROUP}
  <artifactId>${artifactId}</artifactId>
  <version>${version}</version>
  ${content}
</project>
`;
}

const nodeArtifact = ({ name }: Platform): string => `jms-workbench-node-${name}`;

export function nodePom(platform: Platform): string {
  const description = `Node.js for ${platform.name}. Its licence is in the jar.`;
  return pom(nodeArtifact(platform), NODE_VERSION, `<description>${description}</description>`);
}

/**
 * Maven activates the profile of the machine that it runs on, which switches the default profile off. Gradle ignores
 * activation by operating system, so it keeps the default profile and gets every platform.
 */
export function runtimePom(version: string, platforms: Platform[]): string {
  const profiles = platforms.flatMap((platform) =>
    platform.architectures.map((arch) =>
      profile(`${platform.name}-${arch}`, `<os>${platform.os}<arch>${arch}</arch></os>`, [platform]),
    ),
  );
  profiles.push(profile('every-platform', '<activeByDefault>true</activeByDefault>', platforms));
  return pom('jms-workbench-runtime', version, `<profiles>${profiles.join('')}\n  </profiles>`);
}

function profile(id: string, activation: string, platforms: Platform[]): string {
  const dependencies = platforms.map(
    (platform) => `
        <dependency>${GROUP}<artifactId>${nodeArtifact(platform)}</artifactId><version>${NODE_VERSION}</version></dependency>`,
  );
  return `
    <profile>
      <id>${id}</id>
      <activation>${activation}</activation>
      <dependencies>${dependencies.join('')}
      </dependencies>
    </profile>`;
}

/** A project whose `validate` phase installs NAME.jar with NAME.pom for each name, all in one run of Maven. */
export function installerPom(names: string[]): string {
  const executions = names.map(
    (name) => `
    <execution>
      <id>${name}</id><phase>validate</phase><goals><goal>install-file</goal></goals>
      <configuration><file>${name}.jar</file><pomFile>${name}.pom</pomFile></configuration>
    </execution>`,
  );
  const plugin = `<artifactId>maven-install-plugin</artifactId><version>3.2.0</version><executions>${executions.join('')}</executions>`;
  return pom(
    'installer',
    '1',
    `<packaging>pom</packaging><build><plugins><plugin>${plugin}</plugin></plugins></build>`,
  );
}
