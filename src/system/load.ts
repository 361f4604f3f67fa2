import { readFileSync, statSync } from 'node:fs';
import { Script } from 'node:vm';
import { readCompiledCode, saveCompiledCode } from './compiled-code';
import { shortHash } from './short-hash';

/** Long enough for a start to have run. A broker that is killed never reaches its exit. */
const SAVE_AFTER_MS = 1000;

/** These take milliseconds to load, and much of the code that imports them seldom calls them. */
const LOADED_ON_USE = /^(node:)?(child_process|crypto|fs\/promises|tls|zlib)$/;

type Require = (name: string) => unknown;
type Module = { exports: unknown };

/**
 * Loads `main.js` of a folder that the build wrote, and returns its exports. Node's own compile cache holds only a
 * file's top level, so each start would compile every function again. This one is saved after the code has run.
 */
export function load(folder: string, requireOther: Require): unknown {
  // The other files have a hash of their content in their names. V8 refuses code from another version or other flags.
  const setup = [statSync(`${folder}/main.js`).mtimeMs, process.versions.v8, process.arch, process.execArgv];
  const compiled = `${folder}/compiled/${shortHash(setup.join())}`;
  const unsaved = new Map<string, Script>();
  const modules = new Map<string, Module>();
  let saving: NodeJS.Timeout | undefined;

  const save = (): void => {
    saveCompiledCode(compiled, unsaved);
    unsaved.clear();
  };
  const compile = (name: string): Script => {
    const filename = `${folder}/${name}`;
    const source = `(function (module, require) {\n${readFileSync(filename, 'utf8')}\n})`;
    const script = new Script(source, { filename, lineOffset: -1, cachedData: readCompiledCode(compiled, name) });
    // A script is saved once. Saved again after heavy work, it would make every start load all of its functions.
    if (script.cachedDataRejected !== false) {
      unsaved.set(name, script);
      if (!saving) process.once('exit', save);
      (saving ??= setTimeout(save, SAVE_AFTER_MS).unref()).refresh();
    }
    return script;
  };
  const requireAny: Require = (name) => {
    if (LOADED_ON_USE.test(name)) return loadedOnUse(() => requireOther(name) as object);
    if (!name.startsWith('./')) return requireOther(name);
    let module = modules.get(name);
    if (!module) {
      module = { exports: {} };
      compile(name.slice(2)).runInThisContext()(module, requireAny);
      modules.set(name, module);
    }
    return module.exports;
  };
  return requireAny('./main.js');
}

/** Stands for a module, and loads it when it is first looked at. */
function loadedOnUse(loadModule: () => object): object {
  let loaded: object | undefined;
  const module = (): object => (loaded ??= loadModule());
  const handler: ProxyHandler<object> = {
    get: (_, key) => Reflect.get(module(), key),
    has: (_, key) => key in module(),
    ownKeys: () => Reflect.ownKeys(module()),
    getOwnPropertyDescriptor(_, key) {
      const descriptor = Reflect.getOwnPropertyDescriptor(module(), key);
      // A proxy must report as configurable what its own target lacks.
      return descriptor && { ...descriptor, configurable: true };
    },
  };
  return new Proxy({}, handler);
}
