export { EXPERIMENTS, experimentOf } from './catalogue';
export { ExperimentRun, type Observations } from './run';
