import createClient, { type Client, type ClientOptions } from "openapi-fetch";

import type { components, paths } from "./schema.js";

export type { components, operations, paths } from "./schema.js";
export type Schemas = components["schemas"];

export interface Options extends Omit<ClientOptions, "baseUrl"> {
  /** Sent as a bearer token with every call, unless it is empty. */
  token?: string | undefined;
  /** Lets the token go to another machine without TLS, on a network that is trusted. */
  plainHTTP?: boolean | undefined;
}

/** Returns a client of the server at a URL. A call that is refused returns its problem as `error`. */
export function connect(url: string, { token, plainHTTP, ...options }: Options = {}): Client<paths> {
  // A redirect would turn a write into a GET that seems to succeed.
  const client = createClient<paths>({ redirect: "error", ...options, baseUrl: url });
  if (token) {
    const server = URL.canParse(url) ? new URL(url) : undefined;
    if (server?.protocol === "http:" && !plainHTTP && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(server.hostname)) {
      throw new Error("a token is not sent to another machine without TLS; use https://, or set plainHTTP");
    }
    client.use({ onRequest: ({ request }) => void request.headers.set("Authorization", `Bearer ${token}`) });
  }
  return client;
}
