import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { connect } from "./src/index.js";

const token = "the-token-of-this-test";

/** Runs the program that BERTHD names until the test ends, and returns its URL. */
async function serve(t: TestContext): Promise<string> {
  const cwd = await mkdtemp(join(tmpdir(), "berth-"));
  const server = spawn(process.env.BERTHD ?? "berthd", ["--listen", "127.0.0.1:0"], {
    cwd,
    env: { PATH: process.env.PATH, BERTH_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  t.after(async () => {
    server.kill();
    await exited;
    await rm(cwd, { recursive: true });
  });
  for await (const line of createInterface(server.stdout)) {
    const url = /serving at (\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error("berthd ended without serving");
}

test("the example runs", async (t) => {
  const env = { BERTH_URL: await serve(t), BERTH_TOKEN: token };
  const { stdout } = await promisify(execFile)(process.execPath, [fileURLToPath(new URL("example.js", import.meta.url))], { env });
  assert.match(stdout, /^web is on n1\n.*train has taken the place of web\n$/s);
});

test("the types refuse what the server does", async (t) => {
  const url = await serve(t);
  assert.equal((await connect(url).GET("/v1/nodes")).error?.status, 401);
  // @ts-expect-error A node has no such state.
  const { error } = await connect(url, { token }).POST("/v1/nodes", { body: { nodes: [{ id: "n", resources: { cpus: 1 }, state: "asleep" }] } });
  assert.equal(error?.faults?.[0]?.field, "nodes[0].state");
});

test("a token stays off plain HTTP to another machine", () => {
  assert.throws(() => connect("http://berth.invalid", { token }), /without TLS/);
  connect("http://berth.invalid", { token, plainHTTP: true });
  connect("https://berth.invalid", { token });
});

test("a redirect is not followed", async (t) => {
  let calls = 0;
  const proxy = createServer((_, response) => response.writeHead(calls++ ? 200 : 302, { Location: "/elsewhere" }).end());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  await assert.rejects(connect(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}`).POST("/v1/nodes", { body: { nodes: [] } }));
  assert.equal(calls, 1);
});
