/** The connections of one process. */
export interface Application {
  id: string;
  name: string;
}
