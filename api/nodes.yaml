tags:
  - {name: nodes, description: The machines that Berth places work on.}
paths:
  /v1/nodes:
    post:
      operationId: putNodes
      tags: [nodes]
      summary: Add or replace nodes, all or none
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NodeBatch"}
            example:
              nodes:
                - id: n1
                  hostname: n1.example
                  rack: /r1
                  zone: a
                  region: eu
                  attributes: {model: T4}
                  resources: {cpus: 32, mem: 256Gi, disk: 1Ti, gpus: 8}
                  ports: 31000-32000
                  mounts: [{root: /mnt/a, size: 500Gi, profile: nvme}]
                - {id: n2, resources: {cpus: 8, mem: 32Gi}}
      responses:
        "200":
          description: The nodes are stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NodeCounts"}
              example: {created: 2, updated: 0}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listNodes
      tags: [nodes]
      summary: List nodes by id
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - {name: state, in: query, schema: {$ref: "#/components/schemas/NodeState"}}
        - {name: partition, in: query, description: An empty value is the default partition., schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NodeList"}
              example:
                nodes: [{id: n2, hostname: n2, state: ready, resources: {cpus: 8, mem: 32768}, used: {cpus: 2, mem: 4096}, free: {cpus: 6, mem: 28672}}]
                revision: 3
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{id}:
    put:
      operationId: putNode
      tags: [nodes]
      summary: Add or replace a node
      description: The node keeps its tasks and volumes. What `GET` returns can be changed and put back.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NodeSpec"}
            example: {resources: {cpus: 8, mem: 32Gi}, state: cordoned}
      responses:
        "200": {$ref: "#/components/responses/Node"}
        "201": {$ref: "#/components/responses/Node"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getNode
      tags: [nodes]
      summary: Get a node, with what is used and free
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200": {$ref: "#/components/responses/Node"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteNode
      tags: [nodes]
      summary: Remove a node that holds nothing
      description: Answers 409 `node_in_use` while it holds a task, a volume or a reservation.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "204": {description: The node is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{id}/down:
    post:
      operationId: markNodeDown
      tags: [nodes]
      summary: Mark a node as down
      description: Only its state changes. It keeps its tasks until it is written off.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200": {$ref: "#/components/responses/Node"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{id}/up:
    post:
      operationId: markNodeUp
      tags: [nodes]
      summary: Mark a node that was down as back
      description: It is ready, or cordoned if it has a cordon. A node that is not down stays as it is.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200": {$ref: "#/components/responses/Node"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{id}/write-off:
    post:
      operationId: writeOffNode
      tags: [nodes]
      summary: Remove a dead node with all that it holds
      description: Answers 409 `node_not_down` unless its state is `down`.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200":
          description: What went with the node.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Loss"}
              example: {tasks: [train-7.0], volumes: [], pods: [{service: db, name: data-0}]}
        default: {$ref: "#/components/responses/Problem"}
components:
  responses:
    Node:
      description: The node. The status is 201 if the call created it.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Node"}
          example:
            id: n1
            hostname: n1.example
            state: ready
            resources: {cpus: 32, gpus: 2, mem: 262144}
            ports: 31000-32000
            used: {cpus: 4, gpus: 0.5, mem: 16384}
            free: {cpus: 28, gpus: 1.5, mem: 245760}
            free_devices: [0.5, 1]
            free_ports: 31001-32000
  schemas:
    NodeState:
      type: string
      description: Only a `ready` node takes new work. A node keeps what it holds in every state.
      enum: [ready, cordoned, down]
    NodeBatch:
      type: object
      additionalProperties: false
      required: [nodes]
      properties:
        nodes: {type: array, maxItems: 100000, items: {$ref: "#/components/schemas/NodeSpec"}}
    NodeCounts:
      type: object
      additionalProperties: false
      required: [created, updated]
      properties:
        created: {type: integer}
        updated: {type: integer, description: "Nodes that were there already, changed or not."}
    NodeSpec:
      type: object
      description: A node as a caller describes it. The fields that only Node has are ignored.
      required: [resources]
      properties:
        id: {type: string, description: "Required, unless the path has it."}
        hostname: {type: string, description: The id unless given.}
        rack: {type: string}
        zone: {type: string}
        region: {type: string}
        partition: {type: string}
        state: {$ref: "#/components/schemas/NodeState"}
        attributes: {$ref: "#/components/schemas/Attributes"}
        resources: {$ref: "#/components/schemas/Quantities"}
        ports: {type: string, description: "Ports and ranges, such as `80,31000-32000`."}
        mounts: {type: array, maxItems: 256, items: {$ref: "#/components/schemas/MountSpec"}}
    Attributes:
      type: object
      description: Each value is a string, a number, a list of strings or a list of `[begin, end]` pairs.
      maxProperties: 256
      additionalProperties: true
    MountSpec:
      type: object
      description: A disk that one MOUNT volume takes whole.
      additionalProperties: false
      required: [root, size]
      properties:
        root: {type: string}
        size: {$ref: "#/components/schemas/Quantity"}
        profile: {type: string}
    Mount:
      type: object
      additionalProperties: false
      required: [root, size]
      properties:
        root: {type: string}
        size: {type: number, format: double, description: In MiB.}
        profile: {type: string}
    Node:
      type: object
      additionalProperties: false
      required: [id, hostname, state, resources, used, free]
      properties:
        id: {type: string}
        hostname: {type: string}
        rack: {type: string}
        zone: {type: string}
        region: {type: string}
        partition: {type: string}
        state: {$ref: "#/components/schemas/NodeState"}
        attributes: {$ref: "#/components/schemas/Attributes"}
        resources: {$ref: "#/components/schemas/Amounts"}
        ports: {type: string}
        mounts: {type: array, items: {$ref: "#/components/schemas/Mount"}}
        used: {$ref: "#/components/schemas/Amounts"}
        free: {$ref: "#/components/schemas/Amounts"}
        free_devices: {type: array, description: "What is free of each gpu, from 0 to 1.", items: {type: number, format: double}}
        free_ports: {type: string}
        free_mounts: {type: array, description: The roots of the disks without a volume., items: {type: string}}
        deficit: {$ref: "#/components/schemas/Deficit"}
        drain: {type: string, description: The drain that is emptying it.}
    Deficit:
      type: object
      description: What is held on a node but no longer there. A node with a deficit takes no new work.
      additionalProperties: false
      minProperties: 1
      properties:
        resources: {$ref: "#/components/schemas/Amounts"}
        devices: {type: array, items: {type: integer}}
        ports: {type: string}
        mounts: {type: array, items: {type: string}}
    NodeList:
      type: object
      additionalProperties: false
      required: [nodes, revision]
      properties:
        nodes: {type: array, items: {$ref: "#/components/schemas/Node"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    Loss:
      type: object
      additionalProperties: false
      required: [tasks, volumes, pods]
      properties:
        tasks: {type: array, items: {type: string}}
        volumes: {type: array, items: {type: string}}
        pods: {type: array, items: {$ref: "#/components/schemas/PodName"}}
    PodName:
      type: object
      additionalProperties: false
      required: [service, name]
      properties:
        service: {type: string}
        name: {type: string}
