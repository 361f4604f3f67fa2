export type Authenticate = (userName: string | null, password: string | null) => boolean;
