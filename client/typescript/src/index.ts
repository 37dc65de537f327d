import createClient, { type Client, type ClientOptions } from "openapi-fetch";

import type { components, paths } from "./schema.js";

export type { components, operations, paths } from "./schema.js";
export type Schemas = components["schemas"];

export interface Options extends Omit<ClientOptions, "baseUrl"> {
  /** Sent as a bearer token with every call, unless it is empty. */
  token?: string | undefined;
}

/** Returns a client of the server at a URL. A call that is refused returns its problem as `error`. */
export function connect(url: string, { token, ...options }: Options = {}): Client<paths> {
  const client = createClient<paths>({ ...options, baseUrl: url });
  if (token) {
    client.use({ onRequest: ({ request }) => void request.headers.set("Authorization", `Bearer ${token}`) });
  }
  return client;
}
