tags:
  - name: what-if
    description: |
      Questions that the real placer answers on a private copy of the cluster. They need only a read token, and change
      nothing. `truncated` is true when a limit on the work was hit, so that the answer is only a part or a bound.
paths:
  /v1/what-if/fit:
    post:
      operationId: whatIfFit
      tags: [what-if]
      summary: Count how many more of a shape fit
      description: Counts the tasks of one request, whatever its `count`. For a gang it counts whole gangs.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - {name: limit, in: query, description: Stop counting at this many tasks., schema: {type: integer, minimum: 1, maximum: 100000, default: 100000}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RequestSpec"}
            example: {resources: {cpus: 4, mem: 16Gi}}
      responses:
        "200":
          description: The count, and why one more does not fit.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Fit"}
              example:
                fits: 3
                tasks: 3
                resources: {cpus: 4, mem: 16384}
                nodes: [{node: n1, tasks: 2}, {node: n2, tasks: 1}]
                reasons: [{code: insufficient, resource: cpus, nodes: 2, message: "2 of 2 nodes: not enough free cpus"}]
                verdict: not_now
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/drain:
    post:
      operationId: whatIfDrain
      tags: [what-if]
      summary: Play a drain through to its end
      description: Runs the drain as if each old task were released as soon as it had a replacement.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DrainSpec"}
            example: {nodes: [n1]}
      responses:
        "200":
          description: What would move where, and what would stay.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DrainPreview"}
              example:
                drainable: false
                nodes: [n1]
                counts: {moving: 1, queued: 0, blocked: 0, tied: 1, stays: 0}
                moves:
                  - {task: db.0, request: db, node: n1, state: tied, resources: {cpus: 2}, volumes: [0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11]}
                  - {task: web.0, request: web, node: n1, state: moving, to: n2, replacement: web.0-1, resources: {cpus: 1}}
                volumes: 1
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/loss:
    post:
      operationId: whatIfLoss
      tags: [what-if]
      summary: See whether the work on some nodes would fit on the rest
      description: With no body, or one that selects nothing, each zone is lost in turn.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LossSpec"}
            example: {each: zone}
      responses:
        "200":
          description: One scenario for the selection, or one for each zone, rack, region or node.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/LossReport"}
              example:
                survives: true
                scenarios:
                  - name: a
                    survives: true
                    nodes: 1
                    volumes: 0
                    counts: {moving: 1, queued: 0, blocked: 0, tied: 0, stays: 0}
                    moves: [{task: web.0, request: web, node: n1, state: moving, to: n2, resources: {cpus: 1}}]
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/apply:
    post:
      operationId: whatIfApply
      tags: [what-if]
      summary: Try a config, nodes and requests in turn
      description: Each step sees what those before it did. The first that is refused has an `error`, and is the last in the answer.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Steps"}
            example:
              steps:
                - nodes: [{id: n9, resources: {cpus: 32}}]
                - requests: [{id: batch, resources: {cpus: 16}}]
      responses:
        "200":
          description: What each step would do.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StepOutcomes"}
              example:
                steps: [{changed: true, nodes: {created: 1, updated: 0}}, {changed: true, requests: {placed: 1}}]
                truncated: false
                revision: 12
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/growth:
    post:
      operationId: whatIfGrowth
      tags: [what-if]
      summary: Count the nodes of one kind that would clear the queue
      description: The body describes one node. The copies are named after its `id`, which is `new` unless given.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NodeSpec"}
            example: {zone: a, resources: {cpus: 32, mem: 128Gi}}
      responses:
        "200":
          description: The count, and the requests that no number of such nodes would place.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Growth"}
              example:
                nodes: 2
                clears: false
                waiting: 3
                pending: 13
                placed: 12
                unplaced:
                  - request: train
                    pending: 1
                    reasons: [{code: insufficient, resource: gpus, nodes: 5, message: "5 of 5 nodes: not enough free gpus"}]
                    verdict: never_fits
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
  /v1/requests/{id}/explanation:
    get:
      operationId: explainRequest
      tags: [what-if]
      summary: Say why a request waits, and which single changes would place it
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200":
          description: Each remedy was tried alone, and placed at least one task. A request that is not waiting has none.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Explanation"}
              example:
                id: train
                state: waiting
                pending: 1
                cause: no_room
                reasons: [{code: insufficient, resource: cpus, nodes: 2, message: "2 of 2 nodes: not enough free cpus"}]
                verdict: not_now
                remedies:
                  - {kind: reduce, message: ask for 6 cpus instead of 8, places: 1, resource: cpus, amount: 6}
                  - {kind: uncordon, message: uncordon the node n3, places: 1, node: n3}
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
components:
  schemas:
    Truncated:
      type: boolean
      description: A limit on the work was hit, so the answer is only a part or a bound.
    Fit:
      type: object
      additionalProperties: false
      required: [fits, tasks, resources, nodes, reasons, truncated, revision]
      properties:
        fits: {type: integer, description: "Tasks, or whole gangs. With `truncated`, at least this many."}
        tasks: {type: integer, description: The tasks in all.}
        resources: {$ref: "#/components/schemas/Amounts"}
        nodes: {type: array, maxItems: 1000, description: "Where they would go, those that take the most first.", items: {$ref: "#/components/schemas/FitNode"}}
        reasons: {type: array, description: Why one more does not fit., items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    FitNode:
      type: object
      additionalProperties: false
      required: [node, tasks]
      properties:
        node: {type: string}
        tasks: {type: integer}
    DrainPreview:
      type: object
      additionalProperties: false
      required: [drainable, nodes, counts, moves, volumes, truncated, revision]
      properties:
        drainable: {type: boolean, description: Every task and pod would move.}
        nodes: {type: array, items: {type: string}}
        counts: {$ref: "#/components/schemas/MoveCounts"}
        moves: {type: array, maxItems: 1000, description: What would not move comes first., items: {$ref: "#/components/schemas/Move"}}
        volumes: {type: integer, description: "The volumes on the nodes, in use or not. No drain moves one."}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    LossSpec:
      description: Selects the nodes that match every field given. With `each`, they are lost one group at a time.
      type: object
      additionalProperties: false
      properties:
        nodes: {type: array, items: {type: string}}
        zone: {type: string}
        rack: {type: string}
        region: {type: string}
        each: {type: string, description: "`zone`, `rack`, `region` or `node`. It is `zone` if nothing is selected."}
    LossReport:
      type: object
      additionalProperties: false
      required: [survives, scenarios, truncated, revision]
      properties:
        survives: {type: boolean, description: "Every scenario was played to its end, and survives."}
        scenarios: {type: array, items: {$ref: "#/components/schemas/LossScenario"}}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    LossScenario:
      type: object
      additionalProperties: false
      required: [name, survives, nodes, volumes, counts, moves]
      properties:
        name: {type: string, description: "The zone, rack, region or node. Empty for the nodes that have none, or for a selection."}
        survives: {type: boolean, description: "Every lost task and pod fits elsewhere, with new and empty volumes."}
        nodes: {type: integer, description: How many are lost.}
        volumes: {type: integer, description: "How many are lost, with their data."}
        counts: {$ref: "#/components/schemas/MoveCounts"}
        moves: {type: array, maxItems: 1000, description: What does not fit comes first., items: {$ref: "#/components/schemas/Move"}}
    Steps:
      type: object
      additionalProperties: false
      required: [steps]
      properties:
        steps: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/Step"}}
    Step:
      type: object
      description: It has exactly one of its fields.
      additionalProperties: false
      properties:
        config: {$ref: "#/components/schemas/Config"}
        nodes: {type: array, maxItems: 100000, items: {$ref: "#/components/schemas/NodeSpec"}}
        requests: {type: array, maxItems: 100000, items: {$ref: "#/components/schemas/RequestSpec"}}
    StepOutcomes:
      type: object
      additionalProperties: false
      required: [steps, truncated, revision]
      properties:
        steps: {type: array, items: {$ref: "#/components/schemas/StepOutcome"}}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    StepOutcome:
      type: object
      additionalProperties: false
      required: [changed]
      properties:
        changed: {type: boolean}
        config: {$ref: "#/components/schemas/Config"}
        nodes: {$ref: "#/components/schemas/NodeCounts"}
        requests: {type: object, description: How many requests would be in each state., additionalProperties: {type: integer}}
        error: {$ref: "#/components/schemas/Problem"}
    Growth:
      type: object
      additionalProperties: false
      required: [nodes, clears, waiting, pending, placed, unplaced, truncated, revision]
      properties:
        nodes: {type: integer, description: This many place all that such nodes can; one fewer does not.}
        clears: {type: boolean, description: Nothing would be left waiting.}
        waiting: {type: integer, description: The requests that wait now.}
        pending: {type: integer, description: The tasks that wait now.}
        placed: {type: integer, description: How many of those tasks would be placed.}
        unplaced: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/UnplacedRequest"}}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    UnplacedRequest:
      description: A request that would go on waiting. The first 100 have reasons, found with one more node to spare.
      type: object
      additionalProperties: false
      required: [request, pending, reasons]
      properties:
        request: {type: string}
        pending: {type: integer}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
    Explanation:
      type: object
      additionalProperties: false
      required: [id, state, pending, reasons, remedies, truncated, revision]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/RequestState"}
        pending: {type: integer}
        cause: {type: string, description: "`no_room`, `constraint`, `queue_maximum`, `behind_others` or `preempting`. Absent unless the request waits."}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
        remedies: {type: array, description: Those that place the most come first., items: {$ref: "#/components/schemas/Remedy"}}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    Remedy:
      description: One change, with the fields that its kind needs.
      type: object
      additionalProperties: false
      required: [kind, message, places]
      properties:
        kind:
          type: string
          description: |
            `reduce`, `shrink_gang`, `raise_priority`, `drop_constraint`, `drop_affinity`, `relax_locality`, `unpin`,
            `any_port`, `split_gang`, `use_partition`, `use_queue`, `raise_maximum`, `uncordon` or `release`.
        message: {type: string}
        places: {type: integer, description: How many of the waiting tasks it places.}
        resource: {type: string}
        amount: {type: number, format: double, description: The new size or maximum.}
        count: {type: integer}
        priority: {type: integer, format: int32}
        index: {type: integer, description: "Of the constraint, affinity or port in the request."}
        partition: {type: string}
        queue: {type: string}
        node: {type: string}
        request: {type: string}
