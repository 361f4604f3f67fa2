// The entry of dist/map-layout.js, a worker thread that lays one map out.
import { parentPort, workerData } from 'node:worker_threads';
import { layOut } from '../../../operations/map/layout';
import type { MapOutline } from '../../../operations/map/outline';

parentPort!.postMessage(layOut(workerData as MapOutline));
