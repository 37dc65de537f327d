tags:
  - {name: cluster, description: "A cluster's config, queues and events."}
  - {name: server, description: The server itself. These routes need no token.}
paths:
  /readyz:
    get:
      operationId: ready
      tags: [server]
      summary: Tell whether calls can be served
      security: []
      parameters:
        - $ref: "#/components/parameters/Cluster"
      responses:
        "200":
          description: Calls can be served.
          content:
            text/plain:
              schema: {type: string}
              example: ready
        default: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      tags: [server]
      summary: Get this document
      security: []
      responses:
        "200":
          description: The description of every route.
          content:
            application/yaml:
              schema: {type: object}
              example: {openapi: 3.0.3, info: {title: Berth, version: "1"}, paths: {}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/clusters:
    get:
      operationId: listClusters
      tags: [cluster]
      summary: List the clusters by name
      description: A token that is limited to clusters sees only those, and names one of them in `cluster`, as on every call.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of clusters.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ClusterList"}
              example: {clusters: [{name: default}, {name: east}]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/config:
    get:
      operationId: getConfig
      tags: [cluster]
      summary: Get the config
      parameters:
        - $ref: "#/components/parameters/Cluster"
      responses:
        "200": {$ref: "#/components/responses/Config"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putConfig
      tags: [cluster]
      summary: Replace the config
      description: Answers 409 if it would remove a queue that has work, or change the unit of a resource that is in use.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Config"}
            example:
              resource_types: [{name: mem, minimum: 1024, increment: 512, maximum: 64Gi}, {name: scratch, unit: G}]
              profiles: {small: {cpus: 1, mem: 2Gi}}
              partitions: [{name: gpu, exclusive: true}]
              queues: [{name: root.ml, weight: 2, guaranteed: {gpus: 8}, maximum: {gpus: 32}, partitions: [gpu]}]
      responses:
        "200": {$ref: "#/components/responses/Config"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queues:
    get:
      operationId: listQueues
      tags: [cluster]
      summary: List the queues, with their limits and usage in one partition
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - {name: partition, in: query, description: The default partition unless given., schema: {type: string}}
      responses:
        "200":
          description: Every queue, parents before their children.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/QueueList"}
              example:
                partition: ""
                partitions: [""]
                capacity: {cpus: 32, mem: 262144}
                queues:
                  - {name: root, leaf: false, weight: 1, stopped: false, preemption: false, guaranteed: {}, maximum: {}, used: {cpus: 8}, share: 0.25, tasks: 2, waiting: 0}
                  - {name: root.default, leaf: true, weight: 1, stopped: false, preemption: false, guaranteed: {}, maximum: {}, used: {cpus: 8}, share: 0.25, tasks: 2, waiting: 0}
                revision: 12
        default: {$ref: "#/components/responses/Problem"}
  /v1/events:
    get:
      operationId: watchEvents
      tags: [cluster]
      summary: Watch changes in commit order
      description: Answers 410 if the events after the cursor are no longer kept. List again, and watch from the list's revision.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - {name: after, in: query, description: The last revision seen. The present one unless given., schema: {type: integer, format: int64, minimum: 0}}
        - {name: kind, in: query, description: "Only changes of these kinds, joined by commas.", schema: {type: string}}
        - $ref: "#/components/parameters/NodeFilter"
        - $ref: "#/components/parameters/RequestFilter"
        - $ref: "#/components/parameters/ServiceFilter"
        - {name: Last-Event-ID, in: header, description: Takes the place of `after` when a reader reconnects., schema: {type: string}}
      responses:
        "200":
          description: Server-sent events. Each has its revision as `id` and an Event as `data`.
          content:
            text/event-stream:
              schema: {type: string}
              example: |
                id: 7
                data: {"revision":7,"time":"2027-01-04T09:00:00Z","changes":[{"kind":"node","action":"created","id":"n1","state":"ready"}]}
        default: {$ref: "#/components/responses/Problem"}
components:
  responses:
    Config:
      description: The config, with canonical names, amounts in base units and its defaults filled in.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Config"}
          example: {profiles: {small: {cpus: 1, mem: 2048}}, partitions: [{name: gpu, exclusive: true}], policy: pack}
  schemas:
    Config:
      type: object
      description: Every part is optional. With none there are no minimums, no maximums and one queue.
      additionalProperties: false
      properties:
        resource_types: {type: array, maxItems: 64, items: {$ref: "#/components/schemas/ResourceType"}}
        profiles: {type: object, maxProperties: 1000, description: Task sizes by name., additionalProperties: {$ref: "#/components/schemas/Quantities"}}
        partitions: {type: array, maxItems: 256, items: {$ref: "#/components/schemas/Partition"}}
        queues: {type: array, maxItems: 2000, items: {$ref: "#/components/schemas/QueueConfig"}}
        policy: {$ref: "#/components/schemas/Policy"}
    Policy:
      type: string
      description: How a node is chosen. `pack` strands the least, and `spread` takes the roomiest.
      enum: [pack, spread]
    ResourceType:
      type: object
      description: Declares a custom resource, or limits the size of one task.
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        unit: {type: string, description: "The base unit of a custom resource: an SI or IEC prefix."}
        minimum: {$ref: "#/components/schemas/Quantity"}
        increment: {$ref: "#/components/schemas/Quantity"}
        maximum: {$ref: "#/components/schemas/Quantity"}
    Partition:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        exclusive: {type: boolean, default: true, description: "If false, work without a label may borrow idle room."}
    QueueConfig:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, description: A path such as `root.ml`. Parents need not be declared.}
        weight: {type: number, format: double, default: 1}
        guaranteed: {$ref: "#/components/schemas/Quantities"}
        maximum: {$ref: "#/components/schemas/Quantities"}
        quotas: {type: object, description: Quotas for single partitions., additionalProperties: {$ref: "#/components/schemas/Quota"}}
        partitions: {type: array, description: "Those that it may use, or `*`. The parent's unless given.", items: {type: string}}
        default_label_expression: {type: string}
        task_maximum: {$ref: "#/components/schemas/Quantities"}
        stopped: {type: boolean, description: It takes no new work.}
        preemption: {type: boolean}
        grace_seconds: {type: integer, format: int32, minimum: 0, description: The time that a victim has to stop.}
    Quota:
      type: object
      description: For each resource or `*`, an amount, a percentage of the parent's (`25%`), or in a guarantee a weight (`2w`).
      additionalProperties: false
      properties:
        guaranteed: {$ref: "#/components/schemas/Quantities"}
        maximum: {$ref: "#/components/schemas/Quantities"}
    ClusterList:
      type: object
      additionalProperties: false
      required: [clusters]
      properties:
        clusters: {type: array, items: {$ref: "#/components/schemas/ClusterSummary"}}
        next: {$ref: "#/components/schemas/Next"}
    ClusterSummary:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
    QueueList:
      type: object
      additionalProperties: false
      required: [partition, partitions, capacity, queues, revision]
      properties:
        partition: {type: string}
        partitions: {type: array, items: {type: string}}
        capacity: {$ref: "#/components/schemas/Amounts"}
        queues: {type: array, items: {$ref: "#/components/schemas/Queue"}}
        revision: {$ref: "#/components/schemas/Revision"}
    Queue:
      type: object
      additionalProperties: false
      required: [name, leaf, weight, stopped, preemption, guaranteed, maximum, used, share, tasks, waiting]
      properties:
        name: {type: string}
        leaf: {type: boolean, description: Only a leaf takes work.}
        weight: {type: number, format: double}
        stopped: {type: boolean}
        preemption: {type: boolean}
        guaranteed: {$ref: "#/components/schemas/Amounts"}
        maximum: {$ref: "#/components/schemas/Amounts"}
        used: {$ref: "#/components/schemas/Amounts"}
        share: {type: number, format: double, description: Its dominant share of the partition.}
        tasks: {type: integer}
        waiting: {type: integer, description: Requests that wait.}
    Event:
      type: object
      description: What one command did.
      additionalProperties: false
      required: [revision, time, changes]
      properties:
        revision: {type: integer, format: int64}
        time: {type: string, format: date-time}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
    Change:
      type: object
      additionalProperties: false
      required: [kind, action, id]
      properties:
        kind: {type: string, description: "Such as `node`, `request`, `task`, `volume`, `service`, `pod`, `reservation` or `config`."}
        action: {type: string, enum: [created, updated, deleted]}
        id: {type: string}
        node: {type: string}
        request: {type: string}
        service: {type: string}
        state: {type: string}
        replaces: {type: string, description: The task that a drain reserved this one to take the place of.}
        to: {type: string, description: The node on which a drain holds room for this pod.}
