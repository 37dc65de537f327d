tags:
  - {name: drains, description: "Taking nodes out of service, with each replacement reserved before the old task is let go."}
paths:
  /v1/nodes/{id}/cordon:
    post:
      operationId: cordonNode
      tags: [drains]
      summary: Keep new work off a node
      description: The cordon outlasts a description of the node that gives no `state`. A node that is down stays down.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200": {$ref: "#/components/responses/Node"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{id}/uncordon:
    post:
      operationId: uncordonNode
      tags: [drains]
      summary: Let a node take work again
      description: Answers 409 `node_draining` while a drain is emptying it. A node that is down stays down.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200": {$ref: "#/components/responses/Node"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/drains:
    post:
      operationId: startDrain
      tags: [drains]
      summary: Cordon nodes and move their work away
      description: |
        A repeat of the call answers with the drain as it stands. A node that another drain is emptying is 409 `node_draining`.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DrainSpec"}
            example: {id: kernel, nodes: [n1]}
      responses:
        "200": {$ref: "#/components/responses/Drain"}
        "201": {$ref: "#/components/responses/Drain"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listDrains
      tags: [drains]
      summary: List drains by id
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - {name: state, in: query, schema: {$ref: "#/components/schemas/DrainState"}}
      responses:
        "200":
          description: One page. A drain that has ended is listed for a day.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DrainList"}
              example:
                drains: [{id: kernel, state: draining, nodes: [n1], parallel: 1, started_at: "2026-03-01T12:00:00Z", total: 2}]
                revision: 8
        default: {$ref: "#/components/responses/Problem"}
  /v1/drains/{id}:
    get:
      operationId: getDrain
      tags: [drains]
      summary: Get a drain, with all that is still on its nodes
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200": {$ref: "#/components/responses/Drain"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: cancelDrain
      tags: [drains]
      summary: Stop a drain
      description: No further move starts. A task that has a replacement keeps it, until either of the two is released.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
        - {name: uncordon, in: query, description: Also uncordon its nodes. They stay cordoned otherwise., schema: {type: boolean}}
      responses:
        "200": {$ref: "#/components/responses/Drain"}
        default: {$ref: "#/components/responses/Problem"}
components:
  responses:
    Drain:
      description: The drain as it stands. The status is 201 if the call started it.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Drain"}
          example:
            id: kernel
            state: draining
            nodes: [n1]
            parallel: 1
            started_at: "2026-03-01T12:00:00Z"
            total: 2
            remaining: 2
            counts: {moving: 1, queued: 1, blocked: 0, tied: 0, stays: 0}
            moves:
              - {task: web.0, request: web, node: n1, state: moving, to: n2, replacement: web.0-1, resources: {cpus: 1}}
              - {task: web.1, request: web, node: n1, state: queued, resources: {cpus: 1}}
            volumes: 0
            revision: 8
  schemas:
    DrainSpec:
      description: Selects the nodes that match every one given of `nodes`, `zone`, `rack` and `region`, up to 5000.
      type: object
      additionalProperties: false
      properties:
        id: {type: string, description: A random one unless given.}
        nodes: {type: array, items: {type: string}}
        zone: {type: string}
        rack: {type: string}
        region: {type: string}
        parallel: {type: integer, minimum: 1, maximum: 1000, default: 1, description: "How many tasks of one request, or pods of one type, may be moving at once, counted over all drains."}
    DrainState:
      type: string
      enum: [draining, drained, cancelled]
    DrainSummary:
      type: object
      additionalProperties: false
      required: [id, state, nodes, parallel, started_at, total]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/DrainState"}
        nodes: {type: array, items: {type: string}}
        parallel: {type: integer}
        started_at: {type: string, format: date-time}
        total: {type: integer, description: The tasks and pods that were on the nodes at the start.}
    DrainList:
      type: object
      additionalProperties: false
      required: [drains, revision]
      properties:
        drains: {type: array, items: {$ref: "#/components/schemas/DrainSummary"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    Drain:
      type: object
      additionalProperties: false
      required: [id, state, nodes, parallel, started_at, total, remaining, counts, moves, volumes, revision]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/DrainState"}
        nodes: {type: array, items: {type: string}}
        parallel: {type: integer}
        started_at: {type: string, format: date-time}
        total: {type: integer, description: The tasks and pods that were on the nodes at the start.}
        remaining: {type: integer, description: Those that it has yet to see go. It is 0 once the drain has ended.}
        counts: {$ref: "#/components/schemas/MoveCounts"}
        moves: {type: array, maxItems: 1000, description: What is moving comes first., items: {$ref: "#/components/schemas/Move"}}
        volumes: {type: integer, description: "The volumes on the nodes, in use or not. No drain moves one."}
        revision: {$ref: "#/components/schemas/Revision"}
    MoveState:
      type: string
      description: |
        `moving`: its replacement is reserved on `to`, or in a what-if would be. `queued`: it waits for its turn.
        `blocked`: it fits nowhere else. `tied`: it has a volume on the node. `stays`: only its owner can move it.
      enum: [moving, queued, blocked, tied, stays]
    MoveCounts:
      type: object
      additionalProperties: false
      required: [moving, queued, blocked, tied, stays]
      properties:
        moving: {type: integer}
        queued: {type: integer}
        blocked: {type: integer}
        tied: {type: integer}
        stays: {type: integer}
    Move:
      description: A task of a request, or a pod of a service, that has to leave a node.
      type: object
      additionalProperties: false
      required: [node, state, resources]
      properties:
        task: {type: string}
        request: {type: string}
        service: {type: string}
        pod: {type: string}
        node: {type: string}
        state: {$ref: "#/components/schemas/MoveState"}
        to: {type: string, description: The node of its replacement.}
        replacement: {type: string, description: The id of the task that replaces it.}
        resources: {$ref: "#/components/schemas/Amounts"}
        volumes: {type: array, description: The ids of its volumes on the node., items: {type: string}}
        reasons: {type: array, description: Why it is blocked or stays., items: {$ref: "#/components/schemas/Reason"}}
