import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  clientOwners,
  parseLsof,
  parseNetstat,
  splitWindowsCommandLine,
} from '../../../src/debugger/applications/processes';
import { programOf } from '../../../src/debugger/applications/programs';

const MAVEN = 'java -classpath boot.jar org.codehaus.plexus.classworlds.launcher.Launcher';

function program(line: string, more = {}) {
  const [executable, ...args] = line.split(' ');
  return programOf({ executable, args, exact: true, folder: '/home/ann/shop', ...more });
}

test.each([
  ['/usr/bin/java -Dpassword=SECRET -cp lib/a.jar:b com.acme.Shop --password SECRET', 'Shop'],
  ['java --add-opens java.base/java.lang=ALL-UNNAMED -javaagent:a.jar=SECRET Main SECRET', 'Main'],
  ['java -jar target/shop-1.2.0-SNAPSHOT.jar SECRET.jar', 'shop.jar'],
  ['java --source 21 -cp lib src/Send.java SECRET', 'Send.java'],
  ['java -p mods -m shop/com.acme.Till SECRET', 'Till'],
  ['java --module=shop/com.acme.Till SECRET', 'Till'],
  ['java @missing SECRET', 'java'],
  [`${MAVEN} -Dpassword=SECRET exec:java -Dexec.mainClass=example.Consumer -Dexec.args=SECRET`, 'Consumer'],
  [`${MAVEN} -f billing/pom.xml spring-boot:run -Dpassword=SECRET`, 'billing'],
  [`${MAVEN} test -DforkCount=0`, 'shop tests'],
  ['java -jar /home/ann/shop/target/surefire/surefirebooter-2025_3.jar SECRET', 'shop tests'],
  ['java worker.org.gradle.process.internal.worker.GradleWorkerMain SECRET', 'shop tests'],
  ['java -cp . org.springframework.boot.loader.launch.JarLauncher SECRET', 'shop'],
  ['python3.12 -u -X utf8 -W ignore worker.py SECRET', 'worker.py'],
  ['python -um billing.worker SECRET', 'billing.worker'],
  ['python -mbilling SECRET', 'billing'],
  ['python -c connect("SECRET") SECRET.py', 'python'],
  ['python - SECRET', 'python'],
  ['python main.py', 'shop/main.py'],
  ['python -m pytest -k SECRET', 'shop tests'],
  ['python /ext/debugpy --adapter-access-token SECRET /home/ann/shop/send.py SECRET', 'send.py'],
  ['node --require hook.js --title SECRET send.mjs SECRET', 'send.mjs'],
  ['node -e SECRET.js', 'node'],
  ['node bin/worker --db postgres://admin:SECRET@db.firma.pl', 'worker'],
  ['node bin/worker --password SECRET.js', 'worker'],
  ['node --title SECRET.js --inspect --max-old-space-size=99 send.js', 'send.js'],
  ['node --unknown SECRET.js send.js', 'node'],
  ['node - SECRET.js', 'node'],
  ['ruby -I SECRET.rb bin/worker SECRET.rb', 'worker'],
  ['php -r SECRET.php', 'php'],
  ['perl -we SECRET.pl', 'perl'],
  ['dotnet run SECRET.dll', 'dotnet'],
  ['deno run -A send.ts SECRET.ts', 'send.ts'],
  ['deno run https://ann:SECRET@host/send.ts', 'deno'],
  ['python -m cProfile -o SECRET.py bin/worker SECRET.py', 'worker'],
  ['python /ide/pydevd.py --client SECRET.py --file send.py --file SECRET.py', 'send.py'],
  ['/opt/till --password SECRET', 'till'],
])('%s is %s', async (line, name) => {
  const found = await program(line);
  expect(found?.name).toBe(name);
  expect(JSON.stringify(found)).not.toContain('SECRET');
});

test('a process that forwards connections names nothing', async () => {
  expect(await program('/usr/bin/docker-proxy -proto tcp')).toBeUndefined();
});

test.each([
  ['java -Dpassword=top SECRET -cp /Users/a/Application Support/a.jar com.acme.Shop', 'java'],
  ['java -Dpassword=top secret -cp /Users/a/Application Support/a.jar com.acme.Shop SECRET', 'java'],
  ['java -cp /Users/a/Application Support/a.jar com.acme.Shop SECRET', 'Shop'],
  ['java -cp lib Main SECRET', 'Main'],
  ['java -cp lib main SECRET', 'java'],
  ['java -Dpassword=top my.SECRET Main', 'java'],
  ['java -jar shop SECRET.jar', 'java'],
  ['Python bin/worker --password SECRET.py', 'Python'],
  ['node --title top SECRET.js send.js', 'node'],
])('where quotes are lost, %s is %s', async (line, name) => {
  expect((await program(line, { exact: false }))?.name).toBe(name);
});

test.each([
  ['java -jar', 'my shop.jar'],
  ['Python', 'my send.py'],
  ['node --inspect', 'my send.js'],
])('where quotes are lost, %s %s is found on the disk', async (launcher, name) => {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-program-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(path.join(folder, name), '');
  expect((await program(`${launcher} ${name} SECRET`, { exact: false, folder }))?.name).toBe(name);
});

test('the main class is read from an argument file or a pom', async () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-program-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(path.join(folder, 'all'), '# Made by hand\n-cp "my lib/a.jar"\n-Dpassword="top SECRET"\ncom.acme.Shop');
  writeFileSync(path.join(folder, 'path'), '-cp "my lib/a.jar"');
  writeFileSync(path.join(folder, 'pom.xml'), '<configuration><mainClass>com.acme.Till</mainClass></configuration>');
  expect(await program('java @all SECRET', { folder })).toEqual({ name: 'Shop', fullName: 'com.acme.Shop' });
  expect((await program('java @path Main SECRET', { folder }))?.name).toBe('Main');
  expect((await program(`${MAVEN} compile exec:java`, { folder }))?.name).toBe('Till');
});

test.each(['Producer', 'Consumer'])('the example %s is found by its execution in the pom', async (name) => {
  const folder = path.join(import.meta.dirname, '../../../examples');
  expect((await program(`${MAVEN} -q compile exec:java@${name.toLowerCase()}`, { folder }))?.name).toBe(name);
});

test('a Windows command line is split as the program splits it, and needs no working folder', async () => {
  const line = String.raw`"C:\Program Files\jdk\bin\java.exe" "-Dp=a \" Secret" -Ddir="C:\a b\\" -jar C:\shop\target\surefire\surefirebooter1.jar`;
  const [executable, ...args] = splitWindowsCommandLine(line);
  expect(args.slice(0, 2)).toEqual(['-Dp=a " Secret', '-Ddir=C:\\a b\\']);
  expect((await programOf({ executable, args, exact: true, folder: undefined }))?.name).toBe('shop tests');
});

test('the owner of a port is the process that is connected to the broker', () => {
  const netstat = [
    '  Proto  Lokale Adresse         Remoteadresse          Status           PID',
    '  TCP    127.0.0.1:50001        127.0.0.1:61616        HERGESTELLT     20',
    '  TCP    127.0.0.1:50001        127.0.0.1:5432         HERGESTELLT     30',
    '  TCP    127.0.0.1:61616        127.0.0.1:50001        HERGESTELLT     10',
    '  TCP    [::1]:50002            [::1]:61616            WARTEND         0',
    '  TCP    [::1]:61616            [::1]:50002            HERGESTELLT     10',
    '  UDP    0.0.0.0:50001          *:*                                    40',
  ].join('\r\n');
  const lsof =
    'p10\nf9\nn*:61616\nf11\nn127.0.0.1:61616->127.0.0.1:50001\np20\nf5\nn[::127.0.0.1]:50001->[::127.0.0.1]:61616\n';
  for (const ends of [parseNetstat(netstat), parseLsof(lsof)])
    expect([...clientOwners(ends, [50001, 50002], (pid) => pid === 10)]).toEqual([[50001, 20]]);
});
