// Places work on one node, in a new cluster of the server at BERTH_URL, and checks each answer.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { connect, type Schemas } from "./src/index.js";

const berth = connect(process.env.BERTH_URL ?? "http://127.0.0.1:8080", { token: process.env.BERTH_TOKEN });
const query = { cluster: `example-${randomUUID()}` };

const nodes = await berth.POST("/v1/nodes", {
  params: { query },
  body: { nodes: [{ id: "n1", resources: { cpus: 8, mem: "32Gi", gpus: 2 }, ports: "31000-32000" }] },
});
assert.ifError(nodes.error);

async function place(body: Schemas["RequestSpec"]) {
  const { data, error } = await berth.POST("/v1/requests", { params: { query }, body });
  if (error) throw new Error(`${error.code}: ${error.detail}`);
  return data;
}

const web = await place({ id: "web", resources: { cpus: 2, mem: "4Gi", gpus: 0.5 }, ports: [{ name: "http" }] });
assert.equal(web.state, "placed");
assert.deepEqual(web.resources, { cpus: 2, mem: 4096, gpus: 0.5 });
assert.deepEqual(web.tasks[0]?.ports, { http: 31000 });
console.log("web is on", web.tasks[0]?.node);

// Work that does not fit is an answer with reasons, not an error.
const train = await place({ id: "train", resources: { gpus: 2 } });
assert.equal(train.state, "waiting");
assert.equal(train.reasons?.[0]?.resource, "gpus");
console.log("train waits:", train.reasons?.[0]?.message);

const refused = await berth.POST("/v1/requests", { params: { query }, body: { resources: { mem: "4g" } } });
assert.equal(refused.error?.status, 422);
assert.equal(refused.error?.faults?.[0]?.field, "resources.mem");
console.log("refused:", refused.error?.detail);

const released = await berth.DELETE("/v1/requests/{id}", { params: { query, path: { id: "web" } } });
assert.ifError(released.error);

const { data } = await berth.GET("/v1/tasks", { params: { query } });
assert.deepEqual(
  data?.tasks.map(({ id, devices }) => ({ id, devices })),
  [{ id: "train.0", devices: [0, 1] }],
);
console.log("train has taken the place of web");
