import type { Destination } from '../../jms/destination';
import type { MapFilter } from '../../operations/map/filter';
import type { MapLayout, MapOutline } from '../../operations/map/outline';
import type { CodeLine, SystemMap } from '../../operations/map/system-map';

export interface MapState extends MapFilter {
  connectionId: string;
  includeTests?: boolean;
  selectedId?: string | undefined;
}

export interface MapAnswer {
  map: SystemMap;
  /** Whole sentences on what the map cannot know. */
  notes: string[];
}

export interface MapRequests {
  /** The answer waits while the tab is hidden. */
  systemMap(params: { includeTests: boolean }): MapAnswer;
  layOutMap(params: MapOutline): MapLayout;
  openCode(params: CodeLine): void;
  showMessages(params: { destination: Destination }): void;
}
