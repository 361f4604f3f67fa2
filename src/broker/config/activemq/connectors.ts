import type { ConfigElement } from '../element';
import type { ConfigFiles } from '../files';
import type { Locate } from './spring';

export type Connectors = never[];

export function readConnectors(_broker: ConfigElement, _files: ConfigFiles, _locate: Locate): Connectors {
  return [];
}
