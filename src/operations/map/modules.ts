import path from 'node:path';
import type { ApplicationTraffic } from '../../jms/traffic';
import type { Place } from '../../project/links/place';

// Which code a running application is made of. Without evidence it is none.

/** `root` is the folder that the place's files are relative to. */
export type RootedPlace = Place & { root: string };

export interface Module {
  folder: string;
  name: string;
  places: RootedPlace[];
}

export interface ModuleMatch {
  /** The module that the application was started from, and what shows that. */
  main: { module: Module; evidence: string } | undefined;
  /** The other modules that hold listeners of it, such as a library. */
  parts: Module[];
}

export function modulesOf(places: RootedPlace[]): Module[] {
  const byFolder = Map.groupBy(places, ({ root, module }) => path.join(root, module, '.'));
  const names = Map.groupBy(byFolder.values(), (own) => own[0]!.application);
  return Array.from(byFolder, ([folder, own]) => {
    const { application } = own[0]!;
    const name = names.get(application)!.length > 1 ? `${application} (${path.basename(folder)})` : application;
    return { folder, name, places: own };
  });
}

/** `programFiles` are the source files of its main class, or the path of its jar or project. */
export function matchModules(application: ApplicationTraffic, programFiles: string[], modules: Module[]): ModuleMatch {
  const only = (fits: (module: Module) => boolean): Module | undefined => {
    const fitting = modules.filter(fits);
    return fitting.length === 1 ? fitting[0] : undefined;
  };
  const hasPlace = (module: Module, fits: (place: Place) => boolean): boolean =>
    module.places.some((place) => !place.inTest && fits(place));

  // One class in two folders of the workspace shows nothing.
  const byProgram = programFiles.length === 1 ? only(({ folder }) => isOfModule(programFiles[0]!, folder)) : undefined;
  const byName = only((module) => hasPlace(module, (place) => place.application === application.ownName));
  const main = byProgram
    ? { module: byProgram, evidence: `its program, ${application.program}` }
    : byName && { module: byName, evidence: 'its spring.application.name' };
  const parts = application.listenerClasses.flatMap(
    (name) => only((module) => hasPlace(module, ({ className }) => className === name)) ?? [],
  );
  return { main, parts: [...new Set(parts)].filter((module) => module !== main?.module) };
}

/** A file elsewhere below the folder may belong to a module inside it. */
function isOfModule(file: string, folder: string): boolean {
  return /^($|(src|target|build)[/\\])/.test(path.relative(folder, file));
}
