paths:
  /v1/fleet:
    get:
      operationId: getFleet
      tags: [nodes]
      summary: Get the capacity and use of many nodes, in columns
      description: A compact form of the node list, for maps and dashboards. Each column has one entry for each of `ids`.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - {name: limit, in: query, description: The most nodes on a page., schema: {type: integer, minimum: 1, maximum: 10000, default: 10000}}
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page, in the order of the ids.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Fleet"}
              example:
                ids: [n1, n2]
                hostnames: [n1.example, ""]
                states: {names: [ready], index: [0, 0]}
                zones: {names: [a, b], index: [0, 1]}
                racks: {names: [""], index: [0, 0]}
                partitions: {names: [""], index: [0, 0]}
                resources: [{name: cpus, capacity: [32, 16], used: [4, 0]}, {name: gpus, capacity: [8, 0], used: [0.5, 0]}]
                overdrawn: []
                waiting: 0
                revision: 3
        default: {$ref: "#/components/responses/Problem"}
components:
  schemas:
    Fleet:
      type: object
      additionalProperties: false
      required: [ids, hostnames, states, zones, racks, partitions, resources, overdrawn, waiting, revision]
      properties:
        ids: {type: array, items: {type: string}}
        hostnames: {type: array, description: Empty where the hostname is the id., items: {type: string}}
        states: {$ref: "#/components/schemas/FleetLabels"}
        zones: {$ref: "#/components/schemas/FleetLabels"}
        racks: {$ref: "#/components/schemas/FleetLabels"}
        partitions: {$ref: "#/components/schemas/FleetLabels"}
        resources: {type: array, description: Those that a node on this page has or uses., items: {$ref: "#/components/schemas/FleetUsage"}}
        overdrawn: {type: array, description: The positions in `ids` of the nodes with a deficit., items: {type: integer}}
        waiting: {type: integer, description: The requests that wait in the whole cluster.}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    FleetLabels:
      type: object
      description: The label of node `i` is `names[index[i]]`.
      additionalProperties: false
      required: [names, index]
      properties:
        names: {type: array, items: {type: string}}
        index: {type: array, items: {type: integer}}
    FleetUsage:
      type: object
      description: One resource, in its base unit.
      additionalProperties: false
      required: [name, capacity, used]
      properties:
        name: {type: string}
        capacity: {type: array, items: {type: number, format: double}}
        used: {type: array, items: {type: number, format: double}}
