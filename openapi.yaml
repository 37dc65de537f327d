# Generated from api/ by `go generate`. DO NOT EDIT.
openapi: 3.0.3
info:
  title: Berth
  version: "1"
  description: |
    Placement and reservation of cpus, memory, GPUs, ports and disks, on registered nodes or on Mesos offers.

    Bodies are JSON, or YAML when the content type says so. Unknown fields and query parameters are refused by name.
    No answer is sent before what it shows is committed.
  license:
    name: Apache-2.0
    url: https://www.apache.org/licenses/LICENSE-2.0
servers:
  - url: /
security:
  - token: []
  - {}
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed on every /v1 call when the server has BERTH_TOKEN set.
  parameters:
    Cluster:
      name: cluster
      in: query
      description: The cluster. The first call that changes one creates it.
      schema: {type: string, default: default}
    Limit:
      name: limit
      in: query
      description: The most items on a page.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}
    After:
      name: after
      in: query
      description: The `next` of the page before.
      schema: {type: string}
    ID:
      name: id
      in: path
      required: true
      schema: {type: string}
    NodeFilter:
      name: node
      in: query
      description: Only what is on this node or agent.
      schema: {type: string}
    RequestFilter:
      name: request
      in: query
      description: Only what belongs to this request.
      schema: {type: string}
    ServiceFilter:
      name: service
      in: query
      description: Only what belongs to this service.
      schema: {type: string}
    Service:
      name: service
      in: path
      required: true
      description: The service's name, without a leading slash and with `__` for each
        other slash.
      schema: {type: string}
    Pod:
      name: pod
      in: path
      required: true
      description: The pod's type and index, such as `data-0`.
      schema: {type: string}
    PropertyKey:
      name: key
      in: path
      required: true
      schema: {type: string}
    IfMatch:
      name: If-Match
      in: header
      description: ETags of which the property must have one, or `*` for any. Otherwise
        the answer is 412.
      schema: {type: string}
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: ETags that the property must not have, or `*` if it must not exist.
      schema: {type: string}
    FencingToken:
      name: Berth-Fencing-Token
      in: header
      description: The token of the service's lock. Every write beneath a service
        takes it, and is refused with 409 once it is stale.
      schema: {type: integer, format: int64}
    TaskName:
      name: name
      in: path
      required: true
      description: The name of a task info, or `<pod>-<task>` for a task of a pod.
      schema: {type: string}
    YarnDryRun:
      name: dry_run
      in: query
      description: Check the file against the cluster and report, but change nothing.
      schema: {type: boolean, default: false}
  responses:
    Problem:
      description: |
        400 unreadable, 401 no valid token, 403 not allowed, 404 not found, 409 conflict with live state,
        410 no longer kept, 412 precondition failed, 413 too large, 422 invalid. Repeat the call after 429 or 503.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example:
            type: about:blank
            title: Unprocessable Entity
            status: 422
            code: invalid
            detail: "count: must be from 1 to 10000"
            faults: [{field: count, code: out_of_range, message: must be from 1 to
                  10000}]
    Config:
      description: The config, with canonical names, amounts in base units and its
        defaults filled in.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Config"}
          example: {profiles: {small: {cpus: 1, mem: 2048}}, partitions: [{name: gpu,
                exclusive: true}], policy: pack}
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
              - {task: web.0, request: web, node: n1, state: moving, to: n2, replacement: web.0-1,
                resources: {cpus: 1}}
              - {task: web.1, request: web, node: n1, state: queued, resources: {
                  cpus: 1}}
            volumes: 0
            revision: 8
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
    PodList:
      description: One page.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PodList"}
          example:
            pods: [{service: db, name: data-0, type: data, index: 0, state: stopped,
                node: a1, hostname: a1.example, tasks: []}]
            revision: 3
    Result:
      description: The request as it stands. The status is 201 if the call stored
        it.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Result"}
          example:
            id: train-7
            state: waiting
            queue: root.default
            resources: {cpus: 4, gpus: 0.5, mem: 16384}
            placed: 1
            pending: 1
            tasks:
              - id: train-7.0
                request: train-7
                node: n1
                state: placed
                resources: {cpus: 4, gpus: 0.5, mem: 16384}
                devices: [0]
                ports: {http: 31000}
                volumes: [{id: 0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11, path: data, type: MOUNT,
                    size: 512000, root: /mnt/a, profile: nvme}]
            reasons: [{code: no_mount_disk, resource: mounts, nodes: 1, message: "1
                  of 1 nodes: no free mount disk of the size and profile for each
                  MOUNT volume"}]
            verdict: not_now
            nearest: {node: n1, codes: [no_mount_disk], shortfall: {mounts: 1}}
    ReservationList:
      description: One page.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ReservationList"}
          example:
            reservations: [{id: 3d2f8a10, service: db, pod: data-0, set: server-resources,
                node: a1, state: confirmed, resource: {name: cpus, type: SCALAR, scalar: {
                    value: 1}}}]
            revision: 3
    Service:
      description: The service, and the KILL calls to send. The status is 201 if the
        call created it.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Service"}
          example: {id: db, name: db, state: installed, version: 5f1c2a9e, roles: [
              db-role], pods: {data: 3}, ignored: [], kill: []}
    YarnApplicationNow:
      description: The application as it stands.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/YarnApplication"}
          example:
            id: etl-7
            queue: root.default
            priority: 0
            unmanagedApplication: true
            appNodeLabelExpression: <Not set>
            responseId: 0
            resourceRequests: []
            containers: []
    YarnImported:
      description: What the import made of the file.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/YarnImportReport"}
          example: {dry_run: false, ignored: [yarn.scheduler.capacity.maximum-applications]}
  schemas:
    Problem:
      type: object
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: Stable; a program may act on it.}
        detail: {type: string}
        faults: {type: array, items: {$ref: "#/components/schemas/Fault"}}
    Fault:
      type: object
      additionalProperties: false
      required: [field, code, message]
      properties:
        field: {type: string, description: "A path into the input, such as `nodes[2].resources.mem`."}
        code: {type: string}
        message: {type: string}
    Quantity:
      description: A number in the resource's base unit, or a string with a unit,
        such as `500m` or `4Gi`.
      oneOf:
        - {type: number, format: double}
        - {type: string}
    Quantities:
      type: object
      description: Quantities by resource name.
      additionalProperties: {$ref: "#/components/schemas/Quantity"}
    Amounts:
      type: object
      description: Amounts by resource name, in base units (cores, MiB, devices),
        exact to three decimals.
      additionalProperties: {type: number, format: double}
    Revision:
      type: integer
      format: int64
      description: The revision that the answer shows. Watching events after it misses
        nothing.
    Next:
      type: string
      description: Pass it as `after` for the next page. Absent on the last.
    MesosMessage:
      type: object
      description: An Offer, Operation, Resource, TaskInfo, TaskStatus or scheduler
        Call, in Mesos v1 JSON.
      additionalProperties: true
    MesosMessages:
      type: array
      items: {$ref: "#/components/schemas/MesosMessage"}
    ClusterImport:
      type: object
      additionalProperties: false
      required: [revision, records]
      properties:
        revision: {$ref: "#/components/schemas/Revision"}
        records: {type: object, description: How many records each table got., additionalProperties: {
            type: integer}}
        dry_run: {type: boolean}
    ClusterCheck:
      type: object
      additionalProperties: false
      required: [consistent, revision, records, found, differences]
      properties:
        consistent: {type: boolean}
        revision: {$ref: "#/components/schemas/Revision"}
        records: {type: integer, description: How many records were compared.}
        found: {type: integer, description: How many differences there are.}
        differences: {type: array, description: The first 1000., items: {$ref: "#/components/schemas/CheckDifference"}}
    CheckDifference:
      type: object
      additionalProperties: false
      required: [subject, id, code, message]
      properties:
        subject: {type: string, description: "A table, or `node_use` or `queue_use`."}
        id: {type: string}
        code: {type: string, description: "`missing` from SQL, `extra` in SQL, `different`,
            or `drift` of a total."}
        message: {type: string}
    Config:
      type: object
      description: Every part is optional. With none there are no minimums, no maximums
        and one queue.
      additionalProperties: false
      properties:
        resource_types: {type: array, maxItems: 64, items: {$ref: "#/components/schemas/ResourceType"}}
        profiles: {type: object, maxProperties: 1000, description: Task sizes by name.,
          additionalProperties: {$ref: "#/components/schemas/Quantities"}}
        partitions: {type: array, maxItems: 256, items: {$ref: "#/components/schemas/Partition"}}
        queues: {type: array, maxItems: 2000, items: {$ref: "#/components/schemas/QueueConfig"}}
        policy: {$ref: "#/components/schemas/Policy"}
    Policy:
      type: string
      description: How a node is chosen. `pack` strands the least, and `spread` takes
        the roomiest.
      enum: [pack, spread]
    ResourceType:
      type: object
      description: Declares a custom resource, or limits the size of one task.
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        unit: {type: string, description: "The base unit of a custom resource: an
            SI or IEC prefix."}
        minimum: {$ref: "#/components/schemas/Quantity"}
        increment: {$ref: "#/components/schemas/Quantity"}
        maximum: {$ref: "#/components/schemas/Quantity"}
    Partition:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        exclusive: {type: boolean, default: true, description: "If false, work without
            a label may borrow idle room."}
    QueueConfig:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, description: A path such as `root.ml`. Parents need not
            be declared.}
        weight: {type: number, format: double, default: 1}
        guaranteed: {$ref: "#/components/schemas/Quantities"}
        maximum: {$ref: "#/components/schemas/Quantities"}
        quotas: {type: object, description: Quotas for single partitions., additionalProperties: {
            $ref: "#/components/schemas/Quota"}}
        partitions: {type: array, description: "Those that it may use, or `*`. The
            parent's unless given.", items: {type: string}}
        default_label_expression: {type: string}
        task_maximum: {$ref: "#/components/schemas/Quantities"}
        stopped: {type: boolean, description: It takes no new work.}
        preemption: {type: boolean}
        grace_seconds: {type: integer, format: int32, minimum: 0, description: The
            time that a victim has to stop.}
    Quota:
      type: object
      description: For each resource or `*`, an amount, a percentage of the parent's
        (`25%`), or in a guarantee a weight (`2w`).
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
      required: [name, leaf, weight, stopped, preemption, guaranteed, maximum, used,
        share, tasks, waiting]
      properties:
        name: {type: string}
        leaf: {type: boolean, description: Only a leaf takes work.}
        weight: {type: number, format: double}
        stopped: {type: boolean}
        preemption: {type: boolean}
        guaranteed: {$ref: "#/components/schemas/Amounts"}
        maximum: {$ref: "#/components/schemas/Amounts"}
        used: {$ref: "#/components/schemas/Amounts"}
        share: {type: number, format: double, description: Its dominant share of the
            partition.}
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
        kind: {type: string, description: "Such as `node`, `request`, `task`, `volume`,
            `service`, `pod`, `reservation` or `config`."}
        action: {type: string, enum: [created, updated, deleted]}
        id: {type: string}
        node: {type: string}
        request: {type: string}
        service: {type: string}
        state: {type: string}
        replaces: {type: string, description: The task that a drain reserved this
            one to take the place of.}
        to: {type: string, description: The node on which a drain holds room for this
            pod.}
    DrainSpec:
      description: Selects the nodes that match every one given of `nodes`, `zone`,
        `rack` and `region`, up to 5000.
      type: object
      additionalProperties: false
      properties:
        id: {type: string, description: A random one unless given.}
        nodes: {type: array, items: {type: string}}
        zone: {type: string}
        rack: {type: string}
        region: {type: string}
        parallel: {type: integer, minimum: 1, maximum: 1000, default: 1, description: "How
            many tasks of one request, or pods of one type, may be moving at once,
            counted over all drains."}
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
        total: {type: integer, description: The tasks and pods that were on the nodes
            at the start.}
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
      required: [id, state, nodes, parallel, started_at, total, remaining, counts,
        moves, volumes, revision]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/DrainState"}
        nodes: {type: array, items: {type: string}}
        parallel: {type: integer}
        started_at: {type: string, format: date-time}
        total: {type: integer, description: The tasks and pods that were on the nodes
            at the start.}
        remaining: {type: integer, description: Those that it has yet to see go. It
            is 0 once the drain has ended.}
        counts: {$ref: "#/components/schemas/MoveCounts"}
        moves: {type: array, maxItems: 1000, description: What is moving comes first.,
          items: {$ref: "#/components/schemas/Move"}}
        volumes: {type: integer, description: "The volumes on the nodes, in use or
            not. No drain moves one."}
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
      description: A task of a request, or a pod of a service, that has to leave a
        node.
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
        replacement: {type: string, description: The id of the task that replaces
            it.}
        resources: {$ref: "#/components/schemas/Amounts"}
        volumes: {type: array, description: The ids of its volumes on the node., items: {
            type: string}}
        reasons: {type: array, description: Why it is blocked or stays., items: {
            $ref: "#/components/schemas/Reason"}}
    Fleet:
      type: object
      additionalProperties: false
      required: [ids, hostnames, states, zones, racks, partitions, resources, overdrawn,
        waiting, revision]
      properties:
        ids: {type: array, items: {type: string}}
        hostnames: {type: array, description: Empty where the hostname is the id.,
          items: {type: string}}
        states: {$ref: "#/components/schemas/FleetLabels"}
        zones: {$ref: "#/components/schemas/FleetLabels"}
        racks: {$ref: "#/components/schemas/FleetLabels"}
        partitions: {$ref: "#/components/schemas/FleetLabels"}
        resources: {type: array, description: Those that a node on this page has or
            uses., items: {$ref: "#/components/schemas/FleetUsage"}}
        overdrawn: {type: array, description: The positions in `ids` of the nodes
            with a deficit., items: {type: integer}}
        waiting: {type: integer, description: The requests that wait in the whole
            cluster.}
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
    NodeState:
      type: string
      description: Only a `ready` node takes new work. A node keeps what it holds
        in every state.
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
        updated: {type: integer, description: "Nodes that were there already, changed
            or not."}
    NodeSpec:
      type: object
      description: A node as a caller describes it. The fields that only Node has
        are ignored.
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
      description: Each value is a string, a number, a list of strings or a list of
        `[begin, end]` pairs.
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
        free_devices: {type: array, description: "What is free of each gpu, from 0
            to 1.", items: {type: number, format: double}}
        free_ports: {type: string}
        free_mounts: {type: array, description: The roots of the disks without a volume.,
          items: {type: string}}
        deficit: {$ref: "#/components/schemas/Deficit"}
        drain: {type: string, description: The drain that is emptying it.}
    Deficit:
      type: object
      description: What is held on a node but no longer there. A node with a deficit
        takes no new work.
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
    PodAsk:
      description: With `offers` absent, the pod goes on registered nodes.
      type: object
      additionalProperties: false
      properties:
        id: {type: string, description: Makes the call safe to retry.}
        offers: {$ref: "#/components/schemas/MesosMessages"}
        tasks: {type: array, maxItems: 128, description: The tasks to launch. Those
            with the goal RUNNING unless given., items: {type: string}}
        replace: {type: boolean, description: Give up the pod's place and volumes
            for a new place.}
        dry_run: {type: boolean}
    Placement:
      type: object
      additionalProperties: false
      required: [placed, operations, tasks, kill, reasons]
      properties:
        placed: {type: boolean}
        offer_id: {type: string}
        node: {type: string}
        operations: {$ref: "#/components/schemas/MesosMessages"}
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
        kill: {$ref: "#/components/schemas/MesosMessages"}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
        dry_run: {type: boolean}
    OfferRound:
      type: object
      additionalProperties: false
      required: [offers]
      properties:
        id: {type: string, description: Makes the call safe to retry.}
        offers: {$ref: "#/components/schemas/MesosMessages"}
        refuse_seconds: {type: number, format: double, minimum: 0, maximum: 31536000,
          default: 5}
        dry_run: {type: boolean}
    OfferCycle:
      type: object
      additionalProperties: false
      required: [verdicts, unplaced, kill, orphans]
      properties:
        verdicts: {type: array, items: {$ref: "#/components/schemas/OfferVerdict"}}
        unplaced: {type: array, items: {$ref: "#/components/schemas/UnplacedPod"}}
        request: {$ref: "#/components/schemas/MesosMessage"}
        kill: {$ref: "#/components/schemas/MesosMessages"}
        orphans: {type: array, items: {$ref: "#/components/schemas/Reservation"}}
        dry_run: {type: boolean}
    OfferVerdict:
      type: object
      additionalProperties: false
      required: [offer_ids, node, pods, call]
      properties:
        offer_ids: {type: array, items: {type: string}}
        node: {type: string}
        pods: {type: array, items: {type: string}}
        call: {$ref: "#/components/schemas/MesosMessage"}
    UnplacedPod:
      type: object
      additionalProperties: false
      required: [pod, reasons]
      properties:
        pod: {type: string}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
    Pod:
      type: object
      additionalProperties: false
      required: [service, name, type, index, state, node, hostname, tasks]
      properties:
        service: {type: string}
        name: {type: string}
        type: {type: string}
        index: {type: integer}
        state: {type: string, enum: [launching, running, unreachable, stopped]}
        node: {type: string}
        hostname: {type: string}
        zone: {type: string}
        region: {type: string}
        executor_id: {type: string}
        moving_to: {type: string, description: The node on which a drain holds room
            for it. Place it with `replace` to move it there.}
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
        reservations: {type: array, description: A list leaves them out., items: {
            $ref: "#/components/schemas/Reservation"}}
    PodList:
      type: object
      additionalProperties: false
      required: [pods, revision]
      properties:
        pods: {type: array, items: {$ref: "#/components/schemas/Pod"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    KillList:
      type: object
      additionalProperties: false
      required: [kill]
      properties:
        kill: {$ref: "#/components/schemas/MesosMessages"}
    RequestSpec:
      description: Only `resources`, `profile` or `members` is required.
      type: object
      additionalProperties: false
      properties:
        id: {type: string, description: Makes the call safe to retry. A random one
            unless given.}
        count: {type: integer, minimum: 1, maximum: 10000, default: 1}
        profile: {type: string, description: "A size from the config, which `resources`
            may override."}
        resources: {$ref: "#/components/schemas/Quantities"}
        devices: {type: array, description: Pins the gpus. Needs `node`., items: {
            type: integer}}
        ports: {type: array, maxItems: 64, items: {$ref: "#/components/schemas/PortSpec"}}
        volumes: {type: array, maxItems: 32, items: {$ref: "#/components/schemas/VolumeSpec"}}
        shared: {type: array, maxItems: 32, items: {$ref: "#/components/schemas/SharedRegion"}}
        members: {type: array, maxItems: 1000, description: Makes a gang of unlike
            tasks., items: {$ref: "#/components/schemas/MemberSpec"}}
        gang: {type: boolean, description: Place all of `count` or none.}
        wait: {type: boolean, default: true, description: "Queue what does not fit.
            If false, drop it."}
        dry_run: {type: boolean, description: Decide and store nothing.}
        explain: {type: boolean, description: Score the chosen nodes.}
        queue: {type: string, default: root.default}
        priority: {type: integer, format: int32, description: Larger goes first.}
        opportunistic: {type: boolean, description: Ranks below all other work.}
        label_expression: {type: string, description: A partition. The queue's default
            unless given; empty is the default partition.}
        policy: {$ref: "#/components/schemas/Policy"}
        node: {type: string, description: Pins the node.}
        locality: {$ref: "#/components/schemas/Locality"}
        constraints: {type: array, maxItems: 32, items: {$ref: "#/components/schemas/Constraint"}}
        tags: {type: array, maxItems: 32, description: What `affinity` counts., items: {
            type: string}}
        affinity: {type: array, maxItems: 64, items: {$ref: "#/components/schemas/Affinity"}}
        ttl_seconds: {type: integer, format: int32, minimum: 1, maximum: 2592000,
          description: "Makes a hold, which ends unless it is renewed or confirmed."}
    MemberSpec:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        count: {type: integer, minimum: 1, maximum: 10000, default: 1}
        profile: {type: string, description: "A size from the config, which `resources`
            may override."}
        resources: {$ref: "#/components/schemas/Quantities"}
        devices: {type: array, description: Pins the gpus. Needs `node`., items: {
            type: integer}}
        ports: {type: array, maxItems: 64, items: {$ref: "#/components/schemas/PortSpec"}}
        volumes: {type: array, maxItems: 32, items: {$ref: "#/components/schemas/VolumeSpec"}}
        shared: {type: array, maxItems: 32, items: {$ref: "#/components/schemas/SharedRegion"}}
    PortSpec:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        port: {type: integer, minimum: 0, maximum: 65535, description: 0 takes any
            free port.}
        within: {type: string, description: Ranges that narrow port 0.}
    VolumeSpec:
      description: A new volume needs `path` and `size`. With `id` it takes up a kept
        one, and so pins the node.
      type: object
      additionalProperties: false
      properties:
        id: {type: string}
        path: {type: string}
        type: {type: string, default: ROOT, description: "`ROOT` is part of the node's
            `disk`. `MOUNT` takes a whole disk."}
        size: {$ref: "#/components/schemas/Quantity"}
        profiles: {type: array, maxItems: 64, description: The disk must have one
            of these., items: {type: string}}
        root: {type: string, description: Pins the disk of a MOUNT volume.}
    SharedRegion:
      description: Resources that are charged once on each node that has any of the
        request's tasks.
      type: object
      additionalProperties: false
      required: [name, resources]
      properties:
        name: {type: string}
        resources: {$ref: "#/components/schemas/Quantities"}
    Locality:
      type: object
      additionalProperties: false
      properties:
        hosts: {type: array, maxItems: 1000, items: {type: string}}
        racks: {type: array, maxItems: 1000, items: {type: string}}
        relax: {type: boolean, default: true, description: "Try the hosts' racks next,
            and then any node."}
    Constraint:
      type: array
      description: A field, an operator (IS, CLUSTER, LIKE, UNLIKE, UNIQUE, MAX_PER,
        GROUP_BY or SPREAD) and perhaps an argument.
      minItems: 2
      maxItems: 3
      items: {type: string}
    Affinity:
      description: Has exactly one of `tag`, `constraint`, `all` and `any`.
      type: object
      additionalProperties: false
      properties:
        tag: {type: string, description: From `min` to `max` tasks with this tag must
            be in the scope already.}
        scope: {type: string, enum: [node, rack, zone], default: node}
        min: {type: integer, minimum: 0}
        max: {type: integer, minimum: 0}
        except: {type: string, description: Leaves tasks with this tag out of the
            count.}
        constraint: {$ref: "#/components/schemas/Constraint"}
        all: {type: array, items: {$ref: "#/components/schemas/Affinity"}}
        any: {type: array, items: {$ref: "#/components/schemas/Affinity"}}
    RequestBatch:
      type: object
      additionalProperties: false
      required: [requests]
      properties:
        requests: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/RequestSpec"}}
    Amendment:
      type: object
      additionalProperties: false
      properties:
        count: {type: integer, minimum: 0, description: "The tasks wanted in all,
            counting every one ever placed."}
        pending: {type: integer, minimum: 0, description: The tasks still wanted.
            Not with `count`.}
        resources: {$ref: "#/components/schemas/Quantities"}
        priority: {type: integer, format: int32}
    Renewal:
      type: object
      additionalProperties: false
      properties:
        ttl_seconds: {type: integer, format: int32, minimum: 1, maximum: 2592000,
          description: The one that the hold had unless given.}
    RequestState:
      type: string
      enum: [waiting, placed, dropped, finished, released, expired]
    Member:
      type: object
      additionalProperties: false
      required: [name, count, resources]
      properties:
        name: {type: string}
        count: {type: integer}
        resources: {$ref: "#/components/schemas/Amounts"}
    Request:
      description: A request without its tasks. `resources` is the size of one task.
      type: object
      additionalProperties: false
      required: [id, state, queue, resources, placed, pending]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/RequestState"}
        queue: {type: string}
        partition: {type: string}
        priority: {type: integer, format: int32}
        opportunistic: {type: boolean}
        resources: {$ref: "#/components/schemas/Amounts"}
        members: {type: array, items: {$ref: "#/components/schemas/Member"}}
        placed: {type: integer, description: "Tasks ever placed, released or not."}
        pending: {type: integer, description: Tasks that wait.}
        expires_at: {type: string, format: date-time, description: When a hold ends.}
    RequestList:
      type: object
      additionalProperties: false
      required: [requests, revision]
      properties:
        requests: {type: array, items: {$ref: "#/components/schemas/Request"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    Result:
      description: A request with its tasks, and why the rest wait or were dropped.
        `resources` is the size of one task.
      type: object
      additionalProperties: false
      required: [id, state, queue, resources, placed, pending, tasks, reasons]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/RequestState"}
        queue: {type: string}
        partition: {type: string}
        priority: {type: integer, format: int32}
        opportunistic: {type: boolean}
        resources: {$ref: "#/components/schemas/Amounts"}
        members: {type: array, items: {$ref: "#/components/schemas/Member"}}
        placed: {type: integer, description: "Tasks ever placed, released or not."}
        pending: {type: integer, description: Tasks that wait.}
        expires_at: {type: string, format: date-time, description: When a hold ends.}
        tasks: {type: array, description: "The live tasks, in the order placed.",
          items: {$ref: "#/components/schemas/Task"}}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
        victims: {type: array, description: Tasks to stop and release so that this
            request can be placed., items: {$ref: "#/components/schemas/Task"}}
        scores: {type: array, items: {$ref: "#/components/schemas/Score"}}
        dry_run: {type: boolean}
    BatchResult:
      description: The fields of a Result, or an `error`.
      type: object
      additionalProperties: false
      properties:
        error: {$ref: "#/components/schemas/Problem"}
        id: {type: string}
        state: {$ref: "#/components/schemas/RequestState"}
        queue: {type: string}
        partition: {type: string}
        priority: {type: integer, format: int32}
        opportunistic: {type: boolean}
        resources: {$ref: "#/components/schemas/Amounts"}
        members: {type: array, items: {$ref: "#/components/schemas/Member"}}
        placed: {type: integer, description: "Tasks ever placed, released or not."}
        pending: {type: integer, description: Tasks that wait.}
        expires_at: {type: string, format: date-time, description: When a hold ends.}
        tasks: {type: array, description: "The live tasks, in the order placed.",
          items: {$ref: "#/components/schemas/Task"}}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
        victims: {type: array, description: Tasks to stop and release so that this
            request can be placed., items: {$ref: "#/components/schemas/Task"}}
        scores: {type: array, items: {$ref: "#/components/schemas/Score"}}
        dry_run: {type: boolean}
    BatchResults:
      type: object
      additionalProperties: false
      required: [results]
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/BatchResult"}}
    Reason:
      type: object
      additionalProperties: false
      required: [code, nodes, message]
      properties:
        code: {type: string, description: "Stable, such as `insufficient` or `constraint`."}
        resource: {type: string}
        nodes: {type: integer, description: How many nodes or offers it rules out.}
        message: {type: string}
    Verdict:
      type: string
      description: "`never_fits` means that the work would not fit even on empty nodes."
      enum: [never_fits, not_now]
    Nearest:
      description: The node that came closest, and what it lacks. Ports and mounts
        are counted in ports and disks.
      type: object
      additionalProperties: false
      required: [node, codes, shortfall]
      properties:
        node: {type: string}
        codes: {type: array, items: {type: string}}
        shortfall: {$ref: "#/components/schemas/Amounts"}
    Score:
      description: How the policies see a chosen node after the placement.
      type: object
      additionalProperties: false
      required: [node, free, fullness, roominess]
      properties:
        node: {type: string}
        free: {$ref: "#/components/schemas/Amounts"}
        fullness: {type: number, format: double, description: The largest share in
            use of any resource.}
        roominess: {type: number, format: double, description: "`spread` prefers more."}
    ReservationState:
      type: string
      enum: [intended, confirmed, releasing, orphan]
    Reservation:
      type: object
      additionalProperties: false
      required: [id, service, node, state, resource]
      properties:
        id: {type: string, description: The `resource_id`.}
        service: {type: string}
        pod: {type: string}
        set: {type: string, description: The resource set. Absent for the executor's.}
        port: {type: string, description: The port's name.}
        node: {type: string}
        state: {$ref: "#/components/schemas/ReservationState"}
        devices: {type: array, items: {type: integer}}
        resource: {$ref: "#/components/schemas/MesosMessage"}
    ReservationList:
      type: object
      additionalProperties: false
      required: [reservations, revision]
      properties:
        reservations: {type: array, items: {$ref: "#/components/schemas/Reservation"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    CleanupAsk:
      type: object
      additionalProperties: false
      required: [offers]
      properties:
        offers: {$ref: "#/components/schemas/MesosMessages"}
        dry_run: {type: boolean}
    Cleanup:
      type: object
      additionalProperties: false
      required: [results, orphans]
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/OfferResult"}}
        orphans: {type: array, items: {$ref: "#/components/schemas/Reservation"}}
        dry_run: {type: boolean}
    OfferResult:
      type: object
      additionalProperties: false
      required: [offer_id, operations]
      properties:
        offer_id: {type: string}
        operations: {$ref: "#/components/schemas/MesosMessages"}
    Adoption:
      type: object
      additionalProperties: false
      required: [pod]
      properties:
        pod: {type: string}
        set: {type: string, description: The resource set. Empty is the executor.}
        port: {type: string, description: The port's name.}
    AgentLoss:
      type: object
      additionalProperties: false
      required: [pods]
      properties:
        pods: {type: array, items: {$ref: "#/components/schemas/PodName"}}
    ServiceSpec:
      type: object
      description: A dcos-commons `svc.yml`.
      additionalProperties: true
    Service:
      description: A list leaves out `kill`, and only the `GET` of one service has
        `spec`.
      type: object
      additionalProperties: false
      required: [id, state, roles, pods, ignored]
      properties:
        id: {type: string}
        name: {type: string}
        state: {type: string, enum: [installed, uninstalling, uninstalled]}
        version: {type: string, description: Of the newest spec.}
        source: {type: string, enum: [offers, nodes], description: Where its pods
            go. Absent until the first placement.}
        framework_id: {type: string}
        roles: {type: array, items: {type: string}}
        pods: {type: object, description: The count of each type of pod., additionalProperties: {
            type: integer}}
        ignored: {type: array, description: Fields of the spec that nothing acts on.,
          items: {$ref: "#/components/schemas/Fault"}}
        spec: {$ref: "#/components/schemas/ServiceSpec"}
        kill: {$ref: "#/components/schemas/MesosMessages"}
    ServiceList:
      type: object
      additionalProperties: false
      required: [services, revision]
      properties:
        services: {type: array, items: {$ref: "#/components/schemas/Service"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    StatusReceipt:
      type: object
      additionalProperties: false
      required: [outcome, kill]
      properties:
        outcome: {type: string, enum: [recorded, repeated, stale, unknown_task]}
        acknowledge: {$ref: "#/components/schemas/MesosMessage"}
        kill: {$ref: "#/components/schemas/MesosMessages"}
    NamedTask:
      type: object
      additionalProperties: false
      required: [name, override]
      properties:
        name: {type: string}
        task_info: {$ref: "#/components/schemas/MesosMessage"}
        launch: {$ref: "#/components/schemas/Task"}
        status: {$ref: "#/components/schemas/MesosMessage"}
        override: {$ref: "#/components/schemas/Override"}
    LastStatus:
      type: object
      additionalProperties: false
      required: [name, task_id, state, status]
      properties:
        name: {type: string}
        task_id: {type: string}
        state: {type: string}
        status: {$ref: "#/components/schemas/MesosMessage"}
    LastStatusList:
      type: object
      additionalProperties: false
      required: [statuses, revision]
      properties:
        statuses: {type: array, items: {$ref: "#/components/schemas/LastStatus"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    OverrideGoal:
      type: string
      enum: [NONE, PAUSED, DECOMMISSIONED]
    OverrideProgress:
      type: string
      description: For the scheduler's own use. It is COMPLETE unless given.
      enum: [PENDING, IN_PROGRESS, COMPLETE]
    OverrideSpec:
      type: object
      additionalProperties: false
      required: [goal]
      properties:
        goal: {$ref: "#/components/schemas/OverrideGoal"}
        progress: {$ref: "#/components/schemas/OverrideProgress"}
    Override:
      type: object
      additionalProperties: false
      required: [name, goal, progress]
      properties:
        name: {type: string}
        goal: {$ref: "#/components/schemas/OverrideGoal"}
        progress: {$ref: "#/components/schemas/OverrideProgress"}
    OverrideList:
      type: object
      additionalProperties: false
      required: [overrides, revision]
      properties:
        overrides: {type: array, items: {$ref: "#/components/schemas/Override"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    Property:
      type: object
      additionalProperties: false
      required: [key, size, etag]
      properties:
        key: {type: string}
        size: {type: integer}
        etag: {type: string, description: With its quotes.}
    PropertyList:
      type: object
      additionalProperties: false
      required: [properties, revision]
      properties:
        properties: {type: array, items: {$ref: "#/components/schemas/Property"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    SpecVersion:
      type: object
      additionalProperties: false
      required: [id, created, target]
      properties:
        id: {type: string}
        created: {type: string, format: date-time}
        target: {type: boolean}
        spec: {$ref: "#/components/schemas/ServiceSpec"}
    SpecVersionList:
      type: object
      additionalProperties: false
      required: [versions, revision]
      properties:
        versions: {type: array, items: {$ref: "#/components/schemas/SpecVersion"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    TargetSpec:
      type: object
      additionalProperties: false
      required: [version]
      properties:
        version: {type: string}
    Framework:
      type: object
      additionalProperties: false
      required: [framework_id]
      properties:
        framework_id: {type: string}
    LockAsk:
      type: object
      additionalProperties: false
      required: [holder, ttl_seconds]
      properties:
        holder: {type: string, description: Unique to one run of one scheduler.}
        ttl_seconds: {type: integer, minimum: 1, maximum: 86400}
    Lock:
      type: object
      additionalProperties: false
      required: [holder, token, expires_at]
      properties:
        holder: {type: string}
        token: {type: integer, format: int64}
        expires_at: {type: string, format: date-time}
    StormResources:
      type: object
      description: Amounts by Storm's names, exact to three decimals. An absent name
        is 0.
      additionalProperties: {type: number, format: double}
    StormConf:
      type: object
      description: Storm's configuration keys and their values. A string that holds
        such an object as JSON is taken too.
      additionalProperties: true
    StormTopology:
      type: object
      additionalProperties: false
      required: [components]
      properties:
        conf: {$ref: "#/components/schemas/StormConf"}
        components: {type: array, minItems: 1, maxItems: 500, items: {$ref: "#/components/schemas/StormComponent"}}
        queue: {type: string, description: The queue that stands for the user's pool.}
        label_expression: {type: string}
        policy: {$ref: "#/components/schemas/Policy"}
        slots: {type: boolean, default: true, description: Each worker takes one of
            its node's ports.}
        wait: {type: boolean, default: true, description: Queue a topology that does
            not fit. False drops it.}
        dry_run: {type: boolean}
    StormComponent:
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string}
        parallelism: {type: integer, minimum: 1, maximum: 10000, default: 1}
        conf: {$ref: "#/components/schemas/StormConf"}
        shared_memory: {type: array, maxItems: 32, items: {$ref: "#/components/schemas/StormRegion"}}
        inputs: {type: array, description: The components that it reads from., items: {
            type: string}}
    StormRegion:
      type: object
      description: Memory in MiB that is charged once for each worker, or each node,
        that has an executor which names it.
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        on_heap: {type: number, format: double}
        off_heap_worker: {type: number, format: double}
        off_heap_node: {type: number, format: double}
    StormAssignment:
      type: object
      additionalProperties: false
      required: [id, request, state, queue, resources, memory_mb, shared_memory_mb,
        components, workers, unplaced, ignored_keys, reasons]
      properties:
        id: {type: string}
        request: {type: string, description: The id of the request that holds the
            workers.}
        state: {type: string, description: "`placed`, `waiting`, `dropped`, or `finished`
            once every worker has been released."}
        queue: {type: string}
        resources: {$ref: "#/components/schemas/StormResources"}
        memory_mb: {type: number, format: double, description: On-heap and off-heap
            together. Node regions count once the topology is placed.}
        shared_memory_mb: {type: number, format: double, description: The part of
            that which is in shared regions.}
        components: {type: array, items: {$ref: "#/components/schemas/StormComponentSize"}}
        workers: {type: array, items: {$ref: "#/components/schemas/StormWorker"}}
        unplaced: {type: integer, description: How many workers have no node.}
        ignored_keys: {type: array, items: {type: string}}
        dry_run: {type: boolean}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
      example:
        id: wc-1
        request: "storm:wc-1"
        state: placed
        queue: root.default
        resources: {cpu.pcore.percent: 20, offheap.memory.mb: 0, onheap.memory.mb: 256}
        memory_mb: 256
        shared_memory_mb: 0
        components:
          - {id: words, parallelism: 2, resources: {cpu.pcore.percent: 10, offheap.memory.mb: 0,
              onheap.memory.mb: 128}, memory_mb: 128}
        workers:
          - task: "storm:wc-1.0"
            node: s1
            port: 6700
            executors: [{component: words, first: 0, count: 2}]
            resources: {cpu.pcore.percent: 20, offheap.memory.mb: 0, onheap.memory.mb: 256}
        unplaced: 0
        ignored_keys: []
        reasons: []
    StormComponentSize:
      type: object
      description: What one executor of a component asks for.
      additionalProperties: false
      required: [id, parallelism, resources, memory_mb]
      properties:
        id: {type: string}
        parallelism: {type: integer}
        resources: {$ref: "#/components/schemas/StormResources"}
        memory_mb: {type: number, format: double}
    StormWorker:
      type: object
      description: One process. It has no task or node while it waits, nor after its
        task is released.
      additionalProperties: false
      required: [executors, resources]
      properties:
        task: {type: string}
        node: {type: string}
        port: {type: integer}
        executors: {type: array, items: {$ref: "#/components/schemas/StormExecutors"}}
        resources: {$ref: "#/components/schemas/StormResources"}
        node_shared_mb: {type: number, format: double, description: The regions that
            it pays for on behalf of its node.}
        preempted: {type: boolean, description: It is marked as a victim.}
    StormExecutors:
      type: object
      description: A run of a component's executors, which are numbered from 0.
      additionalProperties: false
      required: [component, first, count]
      properties:
        component: {type: string}
        first: {type: integer}
        count: {type: integer}
    StormSupervisorBatch:
      type: object
      additionalProperties: false
      required: [supervisors]
      properties:
        supervisors: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/StormSupervisor"}}
    StormSupervisor:
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string}
        hostname: {type: string}
        rack: {type: string}
        partition: {type: string}
        state: {$ref: "#/components/schemas/NodeState"}
        conf: {$ref: "#/components/schemas/StormConf"}
    StormRoster:
      type: object
      additionalProperties: false
      required: [supervisors, ignored_keys]
      properties:
        supervisors: {type: array, items: {$ref: "#/components/schemas/StormCapacity"}}
        ignored_keys: {type: array, items: {type: string}}
    StormCapacity:
      type: object
      additionalProperties: false
      required: [id, resources, slots]
      properties:
        id: {type: string}
        resources: {$ref: "#/components/schemas/StormResources"}
        slots: {type: integer}
    StormNormalization:
      type: object
      additionalProperties: false
      properties:
        side: {type: string, description: "`request` or `node` fills in that side's
            defaults, and refuses the other's memory names."}
        resources: {$ref: "#/components/schemas/StormResources"}
    StormNormalized:
      type: object
      additionalProperties: false
      required: [resources, memory_mb]
      properties:
        resources: {$ref: "#/components/schemas/StormResources"}
        memory_mb: {type: number, format: double}
    StormChange:
      type: object
      description: Only `resources` may be negative. If either map names `memory.mb`,
        on-heap and off-heap count as that.
      additionalProperties: false
      properties:
        resources: {$ref: "#/components/schemas/StormResources"}
        operand: {$ref: "#/components/schemas/StormResources"}
    StormBalance:
      type: object
      additionalProperties: false
      required: [resources, negative, deficit]
      properties:
        resources: {$ref: "#/components/schemas/StormResources"}
        negative: {type: boolean}
        deficit: {$ref: "#/components/schemas/StormResources"}
    StormTrial:
      type: object
      additionalProperties: false
      properties:
        node: {$ref: "#/components/schemas/StormResources"}
        request: {$ref: "#/components/schemas/StormResources"}
        min_worker_cpu: {type: number, format: double, description: Taken off the
            request's CPU first.}
    StormVerdict:
      type: object
      additionalProperties: false
      required: [holds, deficit]
      properties:
        holds: {type: boolean}
        deficit: {$ref: "#/components/schemas/StormResources"}
    TaskInfoBatch:
      type: object
      additionalProperties: false
      required: [task_infos]
      properties:
        task_infos: {$ref: "#/components/schemas/MesosMessages"}
    TaskInfoValidity:
      type: object
      additionalProperties: false
      required: [valid, faults]
      properties:
        valid: {type: boolean}
        faults: {type: array, items: {$ref: "#/components/schemas/Fault"}}
    TaskInfoAsk:
      type: object
      additionalProperties: false
      required: [task_infos, offers]
      properties:
        id: {type: string}
        task_infos: {$ref: "#/components/schemas/MesosMessages"}
        offers: {$ref: "#/components/schemas/MesosMessages"}
        dry_run: {type: boolean}
    TaskInfoPlacement:
      type: object
      additionalProperties: false
      required: [results, unplaced]
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/TaskInfoLaunch"}}
        unplaced: {type: array, items: {$ref: "#/components/schemas/UnplacedTaskInfo"}}
        dry_run: {type: boolean}
    TaskInfoLaunch:
      type: object
      additionalProperties: false
      required: [offer_id, node, operations]
      properties:
        offer_id: {type: string}
        node: {type: string}
        operations: {$ref: "#/components/schemas/MesosMessages"}
    UnplacedTaskInfo:
      type: object
      additionalProperties: false
      required: [name, task_id, reasons]
      properties:
        name: {type: string}
        task_id: {type: string}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
        nearest_offer: {type: string}
    TaskInfoCounts:
      type: object
      additionalProperties: false
      required: [stored, created]
      properties:
        stored: {type: integer}
        created: {type: integer}
    TaskInfoList:
      type: object
      additionalProperties: false
      required: [task_infos, revision]
      properties:
        task_infos: {type: array, items: {$ref: "#/components/schemas/MesosMessage"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    TaskInfoEdit:
      type: object
      additionalProperties: false
      properties:
        task_info: {$ref: "#/components/schemas/MesosMessage"}
        resources: {$ref: "#/components/schemas/Quantities"}
        volume_path: {$ref: "#/components/schemas/VolumeMove"}
        dry_run: {type: boolean}
      description: "`task_info` replaces the stored one and takes over its volumes.
        Then `resources` sets cpus and mem, and `volume_path` moves a volume."
    VolumeMove:
      type: object
      additionalProperties: false
      required: [to]
      properties:
        from: {type: string, description: May be left out if the task has one volume.}
        to: {type: string}
    VolumePaths:
      type: object
      additionalProperties: false
      required: [paths]
      properties:
        paths: {type: array, items: {type: string}}
    Task:
      type: object
      additionalProperties: false
      required: [id, node, state, resources, devices, ports, volumes]
      properties:
        id: {type: string}
        request: {type: string}
        service: {type: string}
        pod: {type: string}
        name: {type: string, description: "Of its member, or in its spec or task info."}
        node: {type: string}
        state: {type: string, description: "`placed` or `preempted`; for a service's
            task, its last Mesos state."}
        resources: {$ref: "#/components/schemas/Amounts"}
        devices: {type: array, description: The numbers of its gpus., items: {type: integer}}
        ports: {type: object, additionalProperties: {type: integer}}
        volumes: {type: array, items: {$ref: "#/components/schemas/TaskVolume"}}
        queue: {type: string}
        partition: {type: string}
        priority: {type: integer, format: int32}
        opportunistic: {type: boolean}
        locality: {type: string, description: How closely its place meets the request's
            locality.}
        tags: {type: array, items: {type: string}}
        shared: {type: array, description: The shared regions that `resources` includes.,
          items: {type: string}}
        victim: {$ref: "#/components/schemas/Victim"}
        replaces: {type: string, description: The task that a drain reserved this
            one to take the place of.}
        replaced_by: {type: string, description: "Its replacement, which a drain has
            reserved. Start that, then release this task."}
        version: {type: string, description: Of the spec that it was launched from.}
        message: {type: string, description: Of its last status.}
        healthy: {type: boolean}
        unwanted: {type: boolean, description: "It was superseded or its pod was released,
            so it should be killed."}
    Victim:
      description: Marks a task that its owner should stop and release.
      type: object
      additionalProperties: false
      required: [for, deadline, overdue]
      properties:
        for: {type: string, description: The request that gets the room.}
        deadline: {type: string, format: date-time}
        overdue: {type: boolean}
    TaskList:
      type: object
      additionalProperties: false
      required: [tasks, revision]
      properties:
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    TaskVolume:
      type: object
      additionalProperties: false
      required: [id, path, type, size]
      properties:
        id: {type: string}
        path: {type: string}
        type: {type: string, description: "`ROOT` or `MOUNT`."}
        size: {type: number, format: double, description: "In MiB. For a MOUNT volume,
            that of the whole disk."}
        root: {type: string}
        profile: {type: string}
    VolumeState:
      type: string
      description: A request's volume is `attached`, `kept` or `releasing`. A pod's
        has the state of its reservation.
      enum: [attached, kept, releasing, intended, confirmed, orphan]
    Volume:
      type: object
      additionalProperties: false
      required: [id, path, type, size, node, state]
      properties:
        id: {type: string}
        path: {type: string}
        type: {type: string, description: "`ROOT` or `MOUNT`."}
        size: {type: number, format: double, description: "In MiB. For a MOUNT volume,
            that of the whole disk."}
        root: {type: string}
        profile: {type: string}
        node: {type: string}
        state: {$ref: "#/components/schemas/VolumeState"}
        request: {type: string, description: That uses it or waits to.}
        task: {type: string}
        service: {type: string}
        pod: {type: string}
        reservation: {type: string}
    VolumeList:
      type: object
      additionalProperties: false
      required: [volumes, revision]
      properties:
        volumes: {type: array, items: {$ref: "#/components/schemas/Volume"}}
        next: {$ref: "#/components/schemas/Next"}
        revision: {$ref: "#/components/schemas/Revision"}
    TokenScope:
      type: string
      description: Each scope includes those before it.
      enum: [read, write, admin]
    TokenAsk:
      type: object
      additionalProperties: false
      required: [name, scope]
      properties:
        name: {type: string, description: Says who has the token. It need not be unique.}
        scope: {$ref: "#/components/schemas/TokenScope"}
        clusters: {type: array, minItems: 1, maxItems: 256, items: {type: string},
          description: The only clusters that it reaches. All if absent.}
        services: {type: array, minItems: 1, maxItems: 256, items: {type: string},
          description: The only services that it reaches. Everything if absent.}
    Token:
      type: object
      additionalProperties: false
      required: [id, name, scope, created]
      properties:
        id: {type: string}
        name: {type: string}
        scope: {$ref: "#/components/schemas/TokenScope"}
        clusters: {type: array, items: {type: string}}
        services: {type: array, items: {type: string}}
        issuer: {type: string, description: The id of the token that created it. Absent
            for BERTH_TOKEN.}
        created: {type: string, format: date-time}
    IssuedToken:
      type: object
      additionalProperties: false
      required: [token, secret]
      properties:
        token: {$ref: "#/components/schemas/Token"}
        secret: {type: string, description: "What to send as `Authorization: Bearer`."}
    TokenList:
      type: object
      additionalProperties: false
      required: [tokens]
      properties:
        tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}
        next: {$ref: "#/components/schemas/Next"}
    Truncated:
      type: boolean
      description: A limit on the work was hit, so the answer is only a part or a
        bound.
    Fit:
      type: object
      additionalProperties: false
      required: [fits, tasks, resources, nodes, reasons, truncated, revision]
      properties:
        fits: {type: integer, description: "Tasks, or whole gangs. With `truncated`,
            at least this many."}
        tasks: {type: integer, description: The tasks in all.}
        resources: {$ref: "#/components/schemas/Amounts"}
        nodes: {type: array, maxItems: 1000, description: "Where they would go, those
            that take the most first.", items: {$ref: "#/components/schemas/FitNode"}}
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
        moves: {type: array, maxItems: 1000, description: What would not move comes
            first., items: {$ref: "#/components/schemas/Move"}}
        volumes: {type: integer, description: "The volumes on the nodes, in use or
            not. No drain moves one."}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    LossSpec:
      description: Selects the nodes that match every field given. With `each`, they
        are lost one group at a time.
      type: object
      additionalProperties: false
      properties:
        nodes: {type: array, items: {type: string}}
        zone: {type: string}
        rack: {type: string}
        region: {type: string}
        each: {type: string, description: "`zone`, `rack`, `region` or `node`. It
            is `zone` if nothing is selected."}
    LossReport:
      type: object
      additionalProperties: false
      required: [survives, scenarios, truncated, revision]
      properties:
        survives: {type: boolean, description: "Every scenario was played to its end,
            and survives."}
        scenarios: {type: array, items: {$ref: "#/components/schemas/LossScenario"}}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    LossScenario:
      type: object
      additionalProperties: false
      required: [name, survives, nodes, volumes, counts, moves]
      properties:
        name: {type: string, description: "The zone, rack, region or node. Empty for
            the nodes that have none, or for a selection."}
        survives: {type: boolean, description: "Every lost task and pod fits elsewhere,
            with new and empty volumes."}
        nodes: {type: integer, description: How many are lost.}
        volumes: {type: integer, description: "How many are lost, with their data."}
        counts: {$ref: "#/components/schemas/MoveCounts"}
        moves: {type: array, maxItems: 1000, description: What does not fit comes
            first., items: {$ref: "#/components/schemas/Move"}}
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
        requests: {type: object, description: How many requests would be in each state.,
          additionalProperties: {type: integer}}
        error: {$ref: "#/components/schemas/Problem"}
    Growth:
      type: object
      additionalProperties: false
      required: [nodes, clears, waiting, pending, placed, unplaced, truncated, revision]
      properties:
        nodes: {type: integer, description: This many place all that such nodes can;
            one fewer does not.}
        clears: {type: boolean, description: Nothing would be left waiting.}
        waiting: {type: integer, description: The requests that wait now.}
        pending: {type: integer, description: The tasks that wait now.}
        placed: {type: integer, description: How many of those tasks would be placed.}
        unplaced: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/UnplacedRequest"}}
        truncated: {$ref: "#/components/schemas/Truncated"}
        revision: {$ref: "#/components/schemas/Revision"}
    UnplacedRequest:
      description: A request that would go on waiting. The first 100 have reasons,
        found with one more node to spare.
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
        cause: {type: string, description: "`no_room`, `constraint`, `queue_maximum`,
            `behind_others` or `preempting`. Absent unless the request waits."}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        verdict: {$ref: "#/components/schemas/Verdict"}
        nearest: {$ref: "#/components/schemas/Nearest"}
        remedies: {type: array, description: Those that place the most come first.,
          items: {$ref: "#/components/schemas/Remedy"}}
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
        index: {type: integer, description: "Of the constraint, affinity or port in
            the request."}
        partition: {type: string}
        queue: {type: string}
        node: {type: string}
        request: {type: string}
    YarnCapability:
      description: A ResourceInfo, or in a call a string such as `2048:2`, `memory=4G,vcores=2`
        or `[memory=4Gi,vcores=2]`.
      oneOf:
        - $ref: "#/components/schemas/YarnResource"
        - {type: string}
    YarnValues:
      type: object
      description: Whole amounts in declared units, by YARN's name of the type.
      additionalProperties: {type: integer, format: int64}
    YarnResourceInformation:
      type: object
      required: [name, value]
      properties:
        name: {type: string}
        units: {type: string, description: "Empty means the unit that the type was
            declared with."}
        value: {type: integer, format: int64}
        resourceType: {type: string}
    YarnResourceInformations:
      type: object
      additionalProperties: false
      properties:
        resourceInformation: {type: array, items: {$ref: "#/components/schemas/YarnResourceInformation"}}
    YarnResource:
      type: object
      additionalProperties: false
      properties:
        memory: {type: integer, format: int64, description: "MiB."}
        vCores: {type: integer, format: int64}
        resourceInformations: {$ref: "#/components/schemas/YarnResourceInformations"}
    YarnExecution:
      type: object
      additionalProperties: false
      properties:
        executionType: {type: string, description: "GUARANTEED or OPPORTUNISTIC."}
        enforceExecutionType: {type: boolean}
    YarnAsk:
      type: object
      additionalProperties: false
      properties:
        priority: {type: integer, format: int32, description: "Smaller is served first."}
        allocationRequestId: {type: integer, format: int64, default: -1}
        resourceName: {type: string, description: "`*`, a rack (which starts with
            a slash) or a host. Absent beside tags or a constraint."}
        capability: {$ref: "#/components/schemas/YarnCapability"}
        profile: {type: string, description: "Components of the capability that are
            above 0 override it."}
        numContainers: {type: integer, minimum: 0, maximum: 10000, description: "How
            many are still wanted. It replaces the last count."}
        relaxLocality: {type: boolean, default: true}
        nodeLabelExpression: {type: string, nullable: true, description: "Null takes
            the application's or the queue's label; empty is the default partition."}
        executionTypeRequest: {$ref: "#/components/schemas/YarnExecution"}
        executionType: {type: string, description: "The older place of this field.
            In calls only."}
        enforceExecutionType: {type: boolean, description: "The older place of this
            field. In calls only."}
        allocationTags: {type: array, items: {type: string}, maxItems: 16}
        placementConstraint: {type: string, description: "One constraint, such as
            `NOTIN,NODE,zk`."}
        placementSpec: {type: string, description: "Entries such as `zk(3),NOTIN,NODE,zk`,
            joined by colons. Each becomes an ask. In calls only."}
    YarnContainer:
      type: object
      additionalProperties: false
      required: [containerId, nodeId, nodeHostName, priority, allocationRequestId,
        resource, resourceString, nodeLabelExpression, executionType, locality]
      properties:
        containerId: {type: string, description: "Also the id of its task."}
        nodeId: {type: string}
        nodeHostName: {type: string}
        rack: {type: string}
        priority: {type: integer, format: int32}
        allocationRequestId: {type: integer, format: int64}
        resource: {$ref: "#/components/schemas/YarnResource"}
        resourceString: {type: string, description: "The size as YARN prints it."}
        devices: {type: array, items: {type: integer}}
        nodeLabelExpression: {type: string}
        executionType: {type: string, description: "GUARANTEED or OPPORTUNISTIC."}
        locality: {type: string, description: "NODE_LOCAL, RACK_LOCAL or OFF_SWITCH."}
        allocationTags: {type: array, items: {type: string}}
        preemptionDeadline: {type: string, format: date-time, description: "Set once
            the container should be stopped and released."}
    YarnSubmission:
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$"}
        queue: {type: string}
        priority: {type: integer, format: int32, minimum: -2000, maximum: 2000, description: "Larger
            is served first."}
        appNodeLabelExpression: {type: string, nullable: true}
        amNodeLabelExpression: {type: string, nullable: true, description: "For the
            master's `*` ask, unless that has its own."}
        amResourceRequests: {type: array, description: Absent for an unmanaged master.,
          items: {$ref: "#/components/schemas/YarnAsk"}}
    YarnApplication:
      type: object
      additionalProperties: false
      required: [id, queue, priority, unmanagedApplication, appNodeLabelExpression,
        responseId, resourceRequests, containers]
      properties:
        id: {type: string}
        queue: {type: string}
        priority: {type: integer, format: int32}
        unmanagedApplication: {type: boolean}
        appNodeLabelExpression: {type: string, description: "For display: a label,
            `<Not set>` or `<DEFAULT_PARTITION>`."}
        amNodeLabelExpression: {type: string, description: "For display. Absent for
            an unmanaged master."}
        amResourceRequests: {type: array, items: {$ref: "#/components/schemas/YarnAsk"}}
        amContainer: {$ref: "#/components/schemas/YarnContainer"}
        responseId: {type: integer, format: int64, description: "That of the last
            allocate answer."}
        resourceRequests: {type: array, items: {$ref: "#/components/schemas/YarnAsk"}}
        containers: {type: array, items: {$ref: "#/components/schemas/YarnContainer"}}
    YarnAllocateCall:
      type: object
      additionalProperties: false
      properties:
        responseId: {type: integer, format: int64, default: 0, description: "That
            of the last answer."}
        ask: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/YarnAsk"}}
        release: {type: array, items: {type: string}, maxItems: 100000}
    YarnAllocateAnswer:
      type: object
      additionalProperties: false
      required: [responseId, allocatedContainers, preemptedContainers, resourceRequests]
      properties:
        responseId: {type: integer, format: int64}
        allocatedContainers: {type: array, items: {$ref: "#/components/schemas/YarnContainer"}}
        preemptedContainers: {type: array, description: Each is listed until it is
            released., items: {$ref: "#/components/schemas/YarnContainer"}}
        resourceRequests: {type: array, items: {$ref: "#/components/schemas/YarnAsk"}}
    YarnType:
      type: object
      additionalProperties: false
      required: [name, units, minimumAllocation, maximumAllocation, counted]
      properties:
        name: {type: string}
        units: {type: string}
        minimumAllocation: {type: integer, format: int64}
        maximumAllocation: {type: integer, format: int64, description: "The int64
            maximum means none."}
        tags: {type: array, items: {type: string}}
        counted: {type: boolean, description: "False for a type that takes no part
            in placement."}
    YarnQuota:
      type: object
      additionalProperties: false
      properties:
        guaranteed: {$ref: "#/components/schemas/Quantities"}
        maximum: {$ref: "#/components/schemas/Quantities"}
    YarnQueue:
      type: object
      additionalProperties: false
      required: [name, leaf, state, accessibleNodeLabels, quotas]
      properties:
        name: {type: string}
        leaf: {type: boolean}
        state: {type: string, description: "RUNNING or STOPPED."}
        accessibleNodeLabels: {type: array, items: {type: string}}
        defaultNodeLabelExpression: {type: string}
        quotas: {type: object, description: By partition., additionalProperties: {
            $ref: "#/components/schemas/YarnQuota"}}
    YarnLabel:
      type: object
      additionalProperties: false
      required: [name, exclusive]
      properties:
        name: {type: string}
        exclusive: {type: boolean}
    YarnNode:
      type: object
      additionalProperties: false
      required: [id, state, resources]
      properties:
        id: {type: string}
        state: {type: string, description: "ready, cordoned or down."}
        resources: {$ref: "#/components/schemas/YarnValues"}
    YarnImportReport:
      type: object
      additionalProperties: false
      required: [dry_run, ignored]
      properties:
        dry_run: {type: boolean}
        ignored: {type: array, items: {type: string}, description: "Every key that
            was not acted on."}
        types: {type: array, items: {$ref: "#/components/schemas/YarnType"}}
        profiles: {type: object, additionalProperties: {$ref: "#/components/schemas/YarnValues"}}
        queues: {type: array, items: {$ref: "#/components/schemas/YarnQueue"}}
        labels: {type: array, items: {$ref: "#/components/schemas/YarnLabel"}}
        nodes: {type: array, items: {$ref: "#/components/schemas/YarnNode"}}
    ZooKeeperTree:
      type: object
      additionalProperties: false
      required: [tree]
      properties:
        tree: {type: object, description: "The data of each node, by its path.", additionalProperties: {
            type: string, format: byte}}
        dry_run: {type: boolean}
    ZooKeeperImport:
      type: object
      additionalProperties: false
      required: [schema, services, ignored]
      properties:
        schema: {type: integer}
        services: {type: array, items: {$ref: "#/components/schemas/ImportedService"}}
        ignored: {type: array, items: {$ref: "#/components/schemas/Fault"}}
        dry_run: {type: boolean}
    ImportedService:
      type: object
      additionalProperties: false
      required: [id, outcome, versions, pods, reservations, orphans, launches, task_infos,
        overrides, properties]
      properties:
        id: {type: string}
        outcome: {type: string, enum: [created, replaced, repeated]}
        versions: {type: integer}
        pods: {type: integer}
        reservations: {type: integer}
        orphans: {type: integer}
        launches: {type: integer}
        task_infos: {type: integer}
        overrides: {type: integer}
        properties: {type: integer}
tags:
  - name: backup
    description: Copying a whole cluster out and in, and verifying it. These calls
      need the scope admin.
  - {name: cluster, description: "A cluster's config, queues and events."}
  - {name: server, description: The server itself. These routes need no token.}
  - {name: drains, description: "Taking nodes out of service, with each replacement
      reserved before the old task is let go."}
  - {name: nodes, description: The machines that Berth places work on.}
  - {name: operations, description: "The metrics and profiles of the replica that
      is called. These calls are never forwarded."}
  - {name: pods, description: "The pods of a service, on Mesos offers or on registered
      nodes."}
  - {name: requests, description: Work to place on registered nodes.}
  - {name: reservations, description: "What is set aside for pods, and its release."}
  - {name: services, description: "Service specs, and the statuses of their tasks."}
  - {name: state, description: "What a scheduler keeps: statuses, overrides, properties,
      versions, its framework id and its lock."}
  - {name: storm, description: "Apache Storm's topologies, supervisors and resource
      maps. CPU is in percent of a core, and memory in MiB."}
  - {name: task-infos, description: "Mesos task infos, for frameworks that have no
      spec."}
  - {name: tasks, description: Work that has a place.}
  - {name: volumes, description: "Persistent space, which outlives its task."}
  - name: tokens
    description: Bearer tokens. They are shared by all clusters and replicas, and
      a token reaches only those that allow no more than itself.
  - name: what-if
    description: |
      Questions that the real placer answers on a private copy of the cluster. They need only a read token, and change
      nothing. `truncated` is true when a limit on the work was hit, so that the answer is only a part or a bound.
  - name: yarn
    description: Hadoop YARN's allocate call and configuration files.
  - {name: zookeeper, description: Moving services out of the ZooKeeper of dcos-commons.}
paths:
  /v1/export:
    get:
      operationId: exportCluster
      tags: [backup]
      summary: Export a cluster
      description: Streams every record at one committed revision, secrets included.
        The export is whole only if its last line has `sha256`.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      responses:
        "200":
          description: JSON Lines, with a header, a line for each record, and an end
            line.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
              example: |
                {"format":"berth-export","version":1,"cluster":"default","revision":1,"time":"2027-01-04T09:00:00Z"}
                {"table":"nodes","record":{"id":"n1","state":"ready","location":{"hostname":"n1"},"resources":{"cpus":8}}}
                {"records":1,"sha256":"..."}
        default: {$ref: "#/components/responses/Problem"}
  /v1/import:
    post:
      operationId: importCluster
      tags: [backup]
      summary: Import an export into an empty cluster
      description: All or nothing. The revision leaps ahead, so that every older event
        cursor expires.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - {name: dry_run, in: query, description: Check the file and the cluster and
            change nothing., schema: {type: boolean}}
      requestBody:
        required: true
        description: An export of up to 1 GiB.
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "200":
          description: What was imported.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ClusterImport"}
              example: {revision: 1799053200000000, records: {nodes: 3, requests: 1,
                  tasks: 2}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/check:
    get:
      operationId: checkCluster
      tags: [backup]
      summary: Compare the live ledger with SQL, and its totals with its records
      parameters:
        - $ref: "#/components/parameters/Cluster"
      responses:
        "200":
          description: The check ran, whether or not it found differences.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ClusterCheck"}
              example:
                consistent: false
                revision: 42
                records: 6
                found: 1
                differences: [{subject: tasks, id: train-7.0, code: missing, message: the
                      ledger has it and SQL does not}]
        default: {$ref: "#/components/responses/Problem"}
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
    head:
      operationId: readyHead
      tags: [server]
      summary: Tell whether calls can be served, without a body
      security: []
      parameters:
        - $ref: "#/components/parameters/Cluster"
      responses:
        "200": {description: Calls can be served.}
        default: {description: Calls cannot be served.}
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
      description: A token that is limited to clusters sees only those, and names
        one of them in `cluster`, as on every call.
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
      description: Answers 409 if it would remove a queue that has work, or change
        the unit of a resource that is in use.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Config"}
            example:
              resource_types: [{name: mem, minimum: 1024, increment: 512, maximum: 64Gi},
                {name: scratch, unit: G}]
              profiles: {small: {cpus: 1, mem: 2Gi}}
              partitions: [{name: gpu, exclusive: true}]
              queues: [{name: root.ml, weight: 2, guaranteed: {gpus: 8}, maximum: {
                    gpus: 32}, partitions: [gpu]}]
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
        - {name: partition, in: query, description: The default partition unless given.,
          schema: {type: string}}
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
                  - {name: root, leaf: false, weight: 1, stopped: false, preemption: false,
                    guaranteed: {}, maximum: {}, used: {cpus: 8}, share: 0.25, tasks: 2,
                    waiting: 0}
                  - {name: root.default, leaf: true, weight: 1, stopped: false, preemption: false,
                    guaranteed: {}, maximum: {}, used: {cpus: 8}, share: 0.25, tasks: 2,
                    waiting: 0}
                revision: 12
        default: {$ref: "#/components/responses/Problem"}
  /v1/events:
    get:
      operationId: watchEvents
      tags: [cluster]
      summary: Watch changes in commit order
      description: Answers 410 if the events after the cursor are no longer kept.
        List again, and watch from the list's revision.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - {name: after, in: query, description: The last revision seen. The present
            one unless given., schema: {type: integer, format: int64, minimum: 0}}
        - {name: kind, in: query, description: "Only changes of these kinds, joined
            by commas.", schema: {type: string}}
        - $ref: "#/components/parameters/NodeFilter"
        - $ref: "#/components/parameters/RequestFilter"
        - $ref: "#/components/parameters/ServiceFilter"
        - {name: Last-Event-ID, in: header, description: Takes the place of `after`
            when a reader reconnects., schema: {type: string}}
      responses:
        "200":
          description: Server-sent events. Each has its revision as `id` and an Event
            as `data`.
          content:
            text/event-stream:
              schema: {type: string}
              example: |
                id: 7
                data: {"revision":7,"time":"2027-01-04T09:00:00Z","changes":[{"kind":"node","action":"created","id":"n1","state":"ready"}]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{id}/cordon:
    post:
      operationId: cordonNode
      tags: [drains]
      summary: Keep new work off a node
      description: The cordon outlasts a description of the node that gives no `state`.
        A node that is down stays down.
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
      description: Answers 409 `node_draining` while a drain is emptying it. A node
        that is down stays down.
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
                drains: [{id: kernel, state: draining, nodes: [n1], parallel: 1, started_at: "2026-03-01T12:00:00Z",
                    total: 2}]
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
      description: No further move starts. A task that has a replacement keeps it,
        until either of the two is released.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
        - {name: uncordon, in: query, description: Also uncordon its nodes. They stay
            cordoned otherwise., schema: {type: boolean}}
      responses:
        "200": {$ref: "#/components/responses/Drain"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/fleet:
    get:
      operationId: getFleet
      tags: [nodes]
      summary: Get the capacity and use of many nodes, in columns
      description: A compact form of the node list, for maps and dashboards. Each
        column has one entry for each of `ids`.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - {name: limit, in: query, description: The most nodes on a page., schema: {
            type: integer, minimum: 1, maximum: 10000, default: 10000}}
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
                resources: [{name: cpus, capacity: [32, 16], used: [4, 0]}, {name: gpus,
                    capacity: [8, 0], used: [0.5, 0]}]
                overdrawn: []
                waiting: 0
                revision: 3
        default: {$ref: "#/components/responses/Problem"}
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
        - {name: partition, in: query, description: An empty value is the default
            partition., schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NodeList"}
              example:
                nodes: [{id: n2, hostname: n2, state: ready, resources: {cpus: 8,
                      mem: 32768}, used: {cpus: 2, mem: 4096}, free: {cpus: 6, mem: 28672}}]
                revision: 3
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{id}:
    put:
      operationId: putNode
      tags: [nodes]
      summary: Add or replace a node
      description: The node keeps its tasks and volumes. What `GET` returns can be
        changed and put back.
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
      description: Answers 409 `node_in_use` while it holds a task, a volume or a
        reservation.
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
      description: Only its state changes. It keeps its tasks until it is written
        off.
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
      description: It is ready, or cordoned if it has a cordon. A node that is not
        down stays as it is.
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
  /healthz:
    get:
      operationId: alive
      tags: [server]
      summary: Tell whether the process answers
      description: It does not look at the store.
      security: []
      responses:
        "200":
          description: The process answers.
          content:
            text/plain:
              schema: {type: string}
              example: ok
        default: {$ref: "#/components/responses/Problem"}
    head:
      operationId: aliveHead
      tags: [server]
      summary: Tell whether the process answers, without a body
      security: []
      responses:
        "200": {description: The process answers.}
        default: {description: The call was refused.}
  /metrics:
    get:
      operationId: getMetrics
      tags: [operations]
      summary: Get Prometheus metrics
      description: Needs the scope read. A token that is limited to clusters gets
        only their gauges.
      parameters:
        - name: cluster
          in: query
          description: Only this cluster's gauges, and not those of every cluster
            that the replica leads.
          schema: {type: string}
      responses:
        "200":
          description: The metrics, in Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
              example: |
                # HELP berth_nodes Registered nodes.
                # TYPE berth_nodes gauge
                berth_nodes{cluster="default",state="ready"} 3
        default: {$ref: "#/components/responses/Problem"}
  /debug/pprof/{profile}:
    get:
      operationId: getProfile
      tags: [operations]
      summary: Get a profile of the Go runtime
      description: Needs the scope admin, without a limit to clusters or services.
        With an empty name, the answer is a page that lists them.
      parameters:
        - name: profile
          in: path
          required: true
          description: "`profile` for the CPU, `trace`, or a named profile such as
            `heap`, `allocs` or `goroutine`."
          schema: {type: string}
          example: heap
        - name: seconds
          in: query
          description: How long to record. A named profile then shows the change over
            that time.
          schema: {type: integer, minimum: 1, maximum: 300}
        - name: debug
          in: query
          description: 1 or 2 gives a named profile as text.
          schema: {type: integer}
        - name: gc
          in: query
          description: 1 collects garbage before a heap profile.
          schema: {type: integer}
      responses:
        "200":
          description: The profile, for `go tool pprof` or `go tool trace`.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
            text/plain:
              schema: {type: string}
              example: "goroutine profile: total 12"
        default:
          description: A problem, or in plain text the runtime's refusal, such as
            of a second CPU profile at once.
          content:
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}
            text/plain:
              schema: {type: string}
  /v1/services/{service}/pods/{pod}/place:
    post:
      operationId: placePod
      tags: [pods]
      summary: Place, relaunch or replace a pod
      description: The same `id`, or the same call with the same offer ids, replays
        a placement. A service keeps to one source.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Pod"
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PodAsk"}
            example:
              id: launch-1
              offers:
                - id: {value: o1}
                  framework_id: {value: f1}
                  agent_id: {value: a1}
                  hostname: a1.example
                  resources:
                    - {name: cpus, type: SCALAR, scalar: {value: 4}}
                    - {name: mem, type: SCALAR, scalar: {value: 8192}}
                    - {name: disk, type: SCALAR, scalar: {value: 20000}}
      responses:
        "200":
          description: The operations to send in order, or why there are none.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Placement"}
              example:
                placed: false
                operations: []
                tasks: []
                kill: []
                reasons: [{code: insufficient, resource: cpus, nodes: 1, message: "1
                      of 1 offers: not enough free cpus"}]
                verdict: not_now
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/offers:
    post:
      operationId: runOfferCycle
      tags: [pods]
      summary: Answer a round of offers for a whole service
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OfferRound"}
            example:
              offers:
                - id: {value: o1}
                  framework_id: {value: f1}
                  agent_id: {value: a1}
                  hostname: a1.example
                  resources:
                    - {name: cpus, type: SCALAR, scalar: {value: 4}}
                    - {name: mem, type: SCALAR, scalar: {value: 8192}}
                    - {name: disk, type: SCALAR, scalar: {value: 20000}}
      responses:
        "200":
          description: An ACCEPT or DECLINE call for every offer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OfferCycle"}
              example:
                verdicts:
                  - offer_ids: [o1]
                    node: a1
                    pods: []
                    call: {framework_id: {value: f1}, type: DECLINE, decline: {offer_ids: [
                          {value: o1}], filters: {refuse_seconds: 5}}}
                unplaced: []
                kill: []
                orphans: []
        default: {$ref: "#/components/responses/Problem"}
  /v1/pods:
    get:
      operationId: listPods
      tags: [pods]
      summary: List the placed pods of all services
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/ServiceFilter"
        - $ref: "#/components/parameters/NodeFilter"
      responses:
        "200": {$ref: "#/components/responses/PodList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/pods:
    get:
      operationId: listServicePods
      tags: [pods]
      summary: List the placed pods of a service
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/NodeFilter"
      responses:
        "200": {$ref: "#/components/responses/PodList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/pods/{pod}:
    get:
      operationId: getPod
      tags: [pods]
      summary: Get a placed pod with its reservations
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Pod"
      responses:
        "200":
          description: The pod.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pod"}
              example: {service: db, name: data-0, type: data, index: 0, state: stopped,
                node: a1, hostname: a1.example, tasks: [], reservations: []}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deletePod
      tags: [pods]
      summary: Release a pod with its reservations and volumes
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Pod"
      responses:
        "200":
          description: The KILL calls to send.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KillList"}
              example:
                kill: [{framework_id: {value: f1}, type: KILL, kill: {task_id: {value: db__data-0-server__7c1e},
                      agent_id: {value: a1}}}]
        default: {$ref: "#/components/responses/Problem"}
  /v1/requests:
    post:
      operationId: submitRequest
      tags: [requests]
      summary: Place a request, and queue or drop what does not fit
      description: The same `id` and body books nothing more, and answers with the
        request as it stands. Another body is 409.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RequestSpec"}
            example:
              id: train-7
              count: 2
              resources: {cpus: 4, mem: 16Gi, gpus: 0.5}
              ports: [{name: http, port: 0}]
              volumes: [{path: data, type: MOUNT, size: 100Gi, profiles: [nvme]}]
              constraints: [[model, LIKE, T4|V100.*]]
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "201": {$ref: "#/components/responses/Result"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listRequests
      tags: [requests]
      summary: List requests by id
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - {name: state, in: query, description: "`waiting`, `placed`, `finished` or
            `expired`. The first two unless given.", schema: {$ref: "#/components/schemas/RequestState"}}
        - {name: queue, in: query, schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RequestList"}
              example:
                requests: [{id: web, state: placed, queue: root.default, resources: {
                      cpus: 2, mem: 4096}, placed: 1, pending: 0}]
                revision: 3
        default: {$ref: "#/components/responses/Problem"}
  /v1/requests/batch:
    post:
      operationId: submitBatch
      tags: [requests]
      summary: Decide many requests in order, in one commit
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RequestBatch"}
            example:
              requests: [{id: web, resources: {cpus: 2, mem: 4Gi}}, {id: cache, resources: {
                    cpus: 500m, mem: 1Gi}, wait: false}]
      responses:
        "200":
          description: One item for each request.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BatchResults"}
              example:
                results:
                  - id: web
                    state: placed
                    queue: root.default
                    resources: {cpus: 2, mem: 4096}
                    placed: 1
                    pending: 0
                    tasks: [{id: web.0, request: web, node: n2, state: placed, resources: {
                          cpus: 2, mem: 4096}, devices: [], ports: {}, volumes: []}]
                    reasons: []
                  - id: cache
                    error: {type: 'about:blank', title: Conflict, status: 409, code: id_in_use,
                      detail: 'id: "cache" names a request with another body'}
        default: {$ref: "#/components/responses/Problem"}
  /v1/requests/{id}:
    get:
      operationId: getRequest
      tags: [requests]
      summary: Get a request as it stands, or wait for its tasks
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
        - {name: wait, in: query, description: "How long to wait until nothing is
            pending: seconds, or a duration such as `30s`, up to `5m`.", schema: {
            type: string}}
        - {name: tasks, in: query, description: Stop waiting once this many tasks
            have been placed., schema: {type: integer, minimum: 1}}
      responses:
        "200": {$ref: "#/components/responses/Result"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: amendRequest
      tags: [requests]
      summary: Change what a request still waits for
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Amendment"}
            example: {count: 3, priority: 5}
      responses:
        "200": {$ref: "#/components/responses/Result"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: releaseRequest
      tags: [requests]
      summary: Release all of a request
      description: Its volumes are kept. Its id stays taken for an hour (on a very
        busy cluster, for at least two minutes), so that a late retry books nothing.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "204": {description: The request holds and wants nothing.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/requests/{id}/renew:
    post:
      operationId: renewHold
      tags: [requests]
      summary: Give a hold a new time to live
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Renewal"}
            example: {ttl_seconds: 60}
      responses:
        "200": {$ref: "#/components/responses/Result"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/requests/{id}/confirm:
    post:
      operationId: confirmHold
      tags: [requests]
      summary: Make a hold last until it is released
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200": {$ref: "#/components/responses/Result"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/cleanup:
    post:
      operationId: cleanupService
      tags: [reservations]
      summary: Get the operations that give back what was released
      description: A reservation that Berth does not know is listed as an orphan,
        and is never destroyed unasked.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CleanupAsk"}
            example:
              offers:
                - id: {value: o1}
                  framework_id: {value: f1}
                  agent_id: {value: a1}
                  hostname: a1.example
                  resources:
                    - {name: cpus, type: SCALAR, scalar: {value: 4}}
                    - {name: mem, type: SCALAR, scalar: {value: 8192}}
                    - {name: disk, type: SCALAR, scalar: {value: 20000}}
      responses:
        "200":
          description: The operations for each offer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Cleanup"}
              example:
                results: []
                orphans: [{id: 9e41b7c2, service: db, node: a1, state: orphan, resource: {
                      name: cpus, type: SCALAR, scalar: {value: 1}}}]
        default: {$ref: "#/components/responses/Problem"}
  /v1/reservations:
    get:
      operationId: listReservations
      tags: [reservations]
      summary: List the reservations of all services
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/ServiceFilter"
        - $ref: "#/components/parameters/NodeFilter"
        - {name: state, in: query, schema: {$ref: "#/components/schemas/ReservationState"}}
      responses:
        "200": {$ref: "#/components/responses/ReservationList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/reservations:
    get:
      operationId: listServiceReservations
      tags: [reservations]
      summary: List the reservations of a service
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/NodeFilter"
        - {name: state, in: query, schema: {$ref: "#/components/schemas/ReservationState"}}
      responses:
        "200": {$ref: "#/components/responses/ReservationList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/reservations/{id}:
    delete:
      operationId: destroyReservation
      tags: [reservations]
      summary: Start the release of an orphan
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/ID"
      responses:
        "202":
          description: The next offer that shows it is answered with its release.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reservation"}
              example: {id: 3d2f8a10, service: db, pod: data-0, set: server-resources,
                node: a1, state: releasing, resource: {name: cpus, type: SCALAR, scalar: {
                    value: 1}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/reservations/{id}/adopt:
    post:
      operationId: adoptReservation
      tags: [reservations]
      summary: Give an orphan to a pod
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/ID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Adoption"}
            example: {pod: data-0, set: server-resources}
      responses:
        "200":
          description: The pod is now tied to the reservation's agent.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reservation"}
              example: {id: 3d2f8a10, service: db, pod: data-0, set: server-resources,
                node: a1, state: confirmed, resource: {name: cpus, type: SCALAR, scalar: {
                    value: 1}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/agents/{id}/write-off:
    post:
      operationId: writeOffAgent
      tags: [reservations]
      summary: Give up what a service has on a dead agent
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/ID"
      responses:
        "200":
          description: The pods that lost their place.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AgentLoss"}
              example: {pods: [{service: db, name: data-0}]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services:
    get:
      operationId: listServices
      tags: [services]
      summary: List services
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ServiceList"}
              example:
                services: [{id: db, name: db, state: installed, version: 5f1c2a9e,
                    roles: [db-role], pods: {data: 3}, ignored: []}]
                revision: 3
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}:
    put:
      operationId: putService
      tags: [services]
      summary: Store or update a service's spec
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - {name: dry_run, in: query, description: Check the spec and store nothing.,
          schema: {type: boolean}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ServiceSpec"}
            example:
              name: db
              pods:
                data:
                  count: 3
                  tasks:
                    server: {goal: RUNNING, cmd: ./serve, cpus: 1, memory: 1024, volume: {
                        path: data, type: ROOT, size: 5000}}
          application/yaml:
            schema: {$ref: "#/components/schemas/ServiceSpec"}
      responses:
        "200": {$ref: "#/components/responses/Service"}
        "201": {$ref: "#/components/responses/Service"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getService
      tags: [services]
      summary: Get a service with its spec
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      responses:
        "200": {$ref: "#/components/responses/Service"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: uninstallService
      tags: [services]
      summary: Uninstall a service
      description: Releases every pod. On offers, call `cleanup` until no reservation
        is left.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      responses:
        "200": {$ref: "#/components/responses/Service"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/statuses:
    post:
      operationId: reportStatus
      tags: [services]
      summary: Record one TaskStatus
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MesosMessage"}
            example: {task_id: {value: db__data-0-server__7c1e}, state: TASK_RUNNING,
              agent_id: {value: a1}}
      responses:
        "200":
          description: What became of the status, and the calls to send.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StatusReceipt"}
              example: {outcome: recorded, kill: []}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listStatuses
      tags: [state]
      summary: List the last status of each launch
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page. It ends early at 8 MiB.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/LastStatusList"}
              example: {statuses: [{name: web, task_id: web-1, state: TASK_RUNNING,
                    status: {task_id: {value: web-1}, state: TASK_RUNNING}}], revision: 3}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/reconcile:
    get:
      operationId: reconcileService
      tags: [services]
      summary: Get the RECONCILE call for the tasks that may still be running
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      responses:
        "200":
          description: A scheduler call.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MesosMessage"}
              example: {framework_id: {value: f1}, type: RECONCILE, reconcile: {tasks: [
                    {task_id: {value: db__data-0-server__7c1e}, agent_id: {value: a1}}]}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/tasks/{name}:
    get:
      operationId: getNamedTask
      tags: [state]
      summary: Get what is kept under a task's name
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
      responses:
        "200":
          description: "Its task info (for the scope `write`), its latest launch and
            status, and its override."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NamedTask"}
              example: {name: web, override: {name: web, goal: PAUSED, progress: COMPLETE}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: clearNamedTask
      tags: [state]
      summary: Clear a task with all beneath it
      description: A pod keeps its reservations.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
        - $ref: "#/components/parameters/FencingToken"
      responses:
        "200":
          description: The KILL calls for its launches that may still run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KillList"}
              example: {kill: []}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/overrides:
    get:
      operationId: listOverrides
      tags: [state]
      summary: List goal overrides
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OverrideList"}
              example: {overrides: [{name: web, goal: PAUSED, progress: COMPLETE}],
                revision: 3}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/overrides/{name}:
    put:
      operationId: putOverride
      tags: [state]
      summary: Override a task's goal
      description: The offer cycle does not launch a PAUSED or DECOMMISSIONED task.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OverrideSpec"}
            example: {goal: PAUSED}
      responses:
        "200":
          description: The override.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Override"}
              example: {name: web, goal: PAUSED, progress: COMPLETE}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getOverride
      tags: [state]
      summary: Get a task's override
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
      responses:
        "200":
          description: NONE and COMPLETE if it has none.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Override"}
              example: {name: web, goal: PAUSED, progress: COMPLETE}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/properties:
    get:
      operationId: listProperties
      tags: [state]
      summary: List the keys of properties
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - {name: prefix, in: query, description: Only keys that begin with it., schema: {
            type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PropertyList"}
              example: {properties: [{key: plan, size: 6, etag: '"5f1c2a9e"'}], revision: 3}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/properties/{key}:
    put:
      operationId: putProperty
      tags: [state]
      summary: Store up to 8 MiB under a key
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/PropertyKey"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
            example: DEPLOY
      responses:
        "200":
          description: It replaced another.
          headers:
            ETag: {required: true, schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Property"}
              example: {key: plan, size: 6, etag: '"5f1c2a9e"'}
        "201":
          description: It is new.
          headers:
            ETag: {required: true, schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Property"}
              example: {key: plan, size: 6, etag: '"5f1c2a9e"'}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getProperty
      tags: [state]
      summary: Get a property
      description: "Needs the scope `write`, since a value may hold secrets."
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/PropertyKey"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The bytes.
          headers:
            ETag: {required: true, schema: {type: string}}
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
              example: DEPLOY
        "304": {description: It has a tag that If-None-Match lists.}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteProperty
      tags: [state]
      summary: Delete a property
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/PropertyKey"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/FencingToken"
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/versions:
    post:
      operationId: storeVersion
      tags: [state]
      summary: Store a spec without making it the target
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ServiceSpec"}
            example: {name: db, pods: {data: {count: 1, tasks: {server: {goal: RUNNING,
                      cmd: ./serve, cpus: 1}}}}}
          application/yaml:
            schema: {$ref: "#/components/schemas/ServiceSpec"}
      responses:
        "200":
          description: It was stored already.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SpecVersion"}
              example: {id: 5f1c2a9e, created: "2030-01-01T00:00:00Z", target: true}
        "201":
          description: It is new.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SpecVersion"}
              example: {id: 5f1c2a9e, created: "2030-01-01T00:00:00Z", target: true}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listVersions
      tags: [state]
      summary: List the versions of a spec
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SpecVersionList"}
              example: {versions: [{id: 5f1c2a9e, created: "2030-01-01T00:00:00Z",
                    target: true}], revision: 3}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/versions/{id}:
    get:
      operationId: getVersion
      tags: [state]
      summary: Get a version
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/ID"
      responses:
        "200":
          description: "With its spec, for the scope `write`."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SpecVersion"}
              example: {id: 5f1c2a9e, created: "2030-01-01T00:00:00Z", target: true}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: clearVersion
      tags: [state]
      summary: Delete a version that nothing refers to
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/ID"
        - $ref: "#/components/parameters/FencingToken"
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/target:
    get:
      operationId: getTarget
      tags: [state]
      summary: Get the version that pods are placed by
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      responses:
        "200":
          description: "With its spec, for the scope `write`."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SpecVersion"}
              example: {id: 5f1c2a9e, created: "2030-01-01T00:00:00Z", target: true}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: setTarget
      tags: [state]
      summary: "Make a stored version the target, by the rules for updates"
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TargetSpec"}
            example: {version: 5f1c2a9e}
      responses:
        "200": {$ref: "#/components/responses/Service"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/framework-id:
    put:
      operationId: putFramework
      tags: [state]
      summary: Set the framework id
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Framework"}
            example: {framework_id: f1}
      responses:
        "200":
          description: The id.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Framework"}
              example: {framework_id: f1}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getFramework
      tags: [state]
      summary: Get the framework id
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      responses:
        "200":
          description: The id.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Framework"}
              example: {framework_id: f1}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: clearFramework
      tags: [state]
      summary: Clear the framework id
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/FencingToken"
      responses:
        "204": {description: Cleared.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/lock:
    put:
      operationId: acquireLock
      tags: [state]
      summary: Take or extend a service's lock
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LockAsk"}
            example: {holder: scheduler-a, ttl_seconds: 30}
      responses:
        "200":
          description: "Extended, under the same token."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Lock"}
              example: {holder: scheduler-a, token: 1893456000000000, expires_at: "2030-01-01T00:00:30Z"}
        "201":
          description: "Taken, under a higher token than any before."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Lock"}
              example: {holder: scheduler-a, token: 1893456000000000, expires_at: "2030-01-01T00:00:30Z"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getLock
      tags: [state]
      summary: "Get the lock, if it is held"
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
      responses:
        "200":
          description: The lock.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Lock"}
              example: {holder: scheduler-a, token: 1893456000000000, expires_at: "2030-01-01T00:00:30Z"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: releaseLock
      tags: [state]
      summary: Give up the lock
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - {name: holder, in: query, required: true, description: As it was given to
            take the lock., schema: {type: string}}
        - $ref: "#/components/parameters/FencingToken"
      responses:
        "204": {description: Nobody holds it now.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/storm/topologies/{id}:
    put:
      operationId: putStormTopology
      tags: [storm]
      summary: Place a topology, all or nothing
      description: The same id and topology again changes nothing. Another topology
        under that id, or an id deleted within the hour, is 409.
      parameters:
        - $ref: "#/components/parameters/ID"
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StormTopology"}
            example:
              conf: {topology.worker.max.heap.size.mb: 1024}
              components:
                - {id: words, parallelism: 2}
                - {id: count, parallelism: 4, inputs: [words], conf: {topology.component.cpu.pcore.percent: 25}}
      responses:
        "200":
          description: A replay, a dry run, or a topology that was dropped.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StormAssignment"}
        "201":
          description: The topology is placed or waiting.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StormAssignment"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getStormTopology
      tags: [storm]
      summary: Read a topology's workers, or why it waits
      parameters:
        - $ref: "#/components/parameters/ID"
        - $ref: "#/components/parameters/Cluster"
      responses:
        "200":
          description: The topology as it stands.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StormAssignment"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteStormTopology
      tags: [storm]
      summary: Release a topology's workers, or end its wait
      parameters:
        - $ref: "#/components/parameters/ID"
        - $ref: "#/components/parameters/Cluster"
      responses:
        "204": {description: The topology is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/storm/supervisors:
    post:
      operationId: putStormSupervisors
      tags: [storm]
      summary: Add or replace nodes from their Storm configuration, all or none
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StormSupervisorBatch"}
            example:
              supervisors:
                - {id: s1, rack: r1, conf: {supervisor.cpu.capacity: 800, supervisor.resources.map: {
                      gpu.count: 2}}}
      responses:
        "200":
          description: What each supervisor offers.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StormRoster"}
              example:
                supervisors: [{id: s1, resources: {cpu.pcore.percent: 800, gpu.count: 2,
                      memory.mb: 4096}, slots: 4}]
                ignored_keys: []
        default: {$ref: "#/components/responses/Problem"}
  /v1/storm/resources/normalize:
    post:
      operationId: normalizeStormResources
      tags: [storm]
      summary: Give a resource map its normalized names and defaults
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StormNormalization"}
            example: {side: request, resources: {topology.component.cpu.pcore.percent: 15}}
      responses:
        "200":
          description: The normalized map.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StormNormalized"}
              example: {resources: {cpu.pcore.percent: 15, offheap.memory.mb: 0, onheap.memory.mb: 128},
                memory_mb: 128}
        default: {$ref: "#/components/responses/Problem"}
  /v1/storm/resources/add:
    post:
      operationId: addStormResources
      tags: [storm]
      summary: Add one resource map to another
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StormChange"}
            example: {resources: {disks: 23}, operand: {gpu: 1}}
      responses:
        "200":
          description: The sum.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StormBalance"}
              example: {resources: {disks: 23, gpu: 1}, negative: false, deficit: {}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/storm/resources/remove:
    post:
      operationId: removeStormResources
      tags: [storm]
      summary: Remove one resource map from another, and report the deficit
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StormChange"}
            example: {resources: {gpu: 1}, operand: {gpu: 2}}
      responses:
        "200":
          description: The difference, which is never clamped.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StormBalance"}
              example: {resources: {gpu: -1}, negative: true, deficit: {gpu: 1}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/storm/resources/could-hold:
    post:
      operationId: couldHoldStormResources
      tags: [storm]
      summary: Test whether a node's map covers a request's
      description: Shared regions, the heap limit and slots play no part, and there
        are no defaults.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StormTrial"}
            example: {node: {memory.mb: 100}, request: {onheap.memory.mb: 80, offheap.memory.mb: 40}}
      responses:
        "200":
          description: The verdict, and what the node lacks.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StormVerdict"}
              example: {holds: false, deficit: {memory.mb: 20}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/task-infos/validate:
    post:
      operationId: validateTaskInfos
      tags: [task-infos]
      summary: Check task infos by a master's rules
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TaskInfoBatch"}
            example: {task_infos: [{name: web, task_id: {value: web-1}, command: {
                    value: ./serve}, resources: [{name: cpus, type: SCALAR, scalar: {
                        value: 1}}]}]}
      responses:
        "200":
          description: "The faults, up to 100."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TaskInfoValidity"}
              example: {valid: false, faults: [{field: "task_infos[0].agent_id", code: required,
                    message: is required}]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/task-infos/place:
    post:
      operationId: placeTaskInfos
      tags: [task-infos]
      summary: "Match task infos to offers, and record their launches"
      description: "Creates the service if need be. The same `id`, or the same call
        with the same offer ids, replays the answer."
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TaskInfoAsk"}
            example: {id: round-1, task_infos: [{name: web, task_id: {value: web-1},
                  command: {value: ./serve}, resources: [{name: cpus, type: SCALAR,
                      scalar: {value: 1}}]}], offers: []}
      responses:
        "200":
          description: "A LAUNCH for each offer that is used, and the tasks that none
            takes."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TaskInfoPlacement"}
              example: {results: [], unplaced: [{name: web, task_id: web-1, verdict: not_now,
                    reasons: [{code: no_offers, nodes: 0, message: there are no offers}]}]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/task-infos:
    post:
      operationId: storeTaskInfos
      tags: [task-infos]
      summary: "Store task infos by name, all or none"
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TaskInfoBatch"}
            example: {task_infos: [{name: web, task_id: {value: web-1}, command: {
                    value: ./serve}, resources: [{name: cpus, type: SCALAR, scalar: {
                        value: 1}}]}]}
      responses:
        "200":
          description: "How many were stored, and how many of those are new."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TaskInfoCounts"}
              example: {stored: 1, created: 1}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listTaskInfos
      tags: [task-infos]
      summary: List task infos by name
      description: "Needs the scope `write`, since a task info may hold secrets."
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page. It ends early at 8 MiB.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TaskInfoList"}
              example: {task_infos: [{name: web, task_id: {value: web-1}, command: {
                      value: ./serve}, resources: [{name: cpus, type: SCALAR, scalar: {
                          value: 1}}]}], revision: 3}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/task-infos/{name}:
    put:
      operationId: putTaskInfo
      tags: [task-infos]
      summary: Store a task info
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MesosMessage"}
            example: {name: web, task_id: {value: web-1}, command: {value: ./serve},
              resources: [{name: cpus, type: SCALAR, scalar: {value: 1}}]}
      responses:
        "200":
          description: It replaced another.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MesosMessage"}
              example: {name: web, task_id: {value: web-1}, command: {value: ./serve},
                resources: [{name: cpus, type: SCALAR, scalar: {value: 1}}]}
        "201":
          description: It is new.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MesosMessage"}
              example: {name: web, task_id: {value: web-1}, command: {value: ./serve},
                resources: [{name: cpus, type: SCALAR, scalar: {value: 1}}]}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getTaskInfo
      tags: [task-infos]
      summary: Get a task info
      description: "Needs the scope `write`, since a task info may hold secrets."
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
      responses:
        "200":
          description: As last stored or launched.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MesosMessage"}
              example: {name: web, task_id: {value: web-1}, command: {value: ./serve},
                resources: [{name: cpus, type: SCALAR, scalar: {value: 1}}]}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteTaskInfo
      tags: [task-infos]
      summary: "Delete a task info, and leave its launches alone"
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
        - $ref: "#/components/parameters/FencingToken"
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/task-infos/{name}/edit:
    post:
      operationId: editTaskInfo
      tags: [task-infos]
      summary: Edit a stored task info
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
        - $ref: "#/components/parameters/FencingToken"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TaskInfoEdit"}
            example: {resources: {cpus: 2, mem: 4Gi}, volume_path: {from: data, to: data2}}
      responses:
        "200":
          description: The edited task info.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MesosMessage"}
              example: {name: web, task_id: {value: web-1}, command: {value: ./serve},
                resources: [{name: cpus, type: SCALAR, scalar: {value: 1}}]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/services/{service}/task-infos/{name}/volumes:
    get:
      operationId: listVolumePaths
      tags: [task-infos]
      summary: List the paths of a task info's persistent volumes
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/TaskName"
      responses:
        "200":
          description: In the order of its resources.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/VolumePaths"}
              example: {paths: [data]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tasks:
    get:
      operationId: listTasks
      tags: [tasks]
      summary: List live tasks
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/NodeFilter"
        - $ref: "#/components/parameters/RequestFilter"
        - $ref: "#/components/parameters/ServiceFilter"
        - {name: victims, in: query, description: Only tasks that were preempted.,
          schema: {type: boolean}}
        - {name: ended, in: query, description: Also the launches of services that
            have ended., schema: {type: boolean}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TaskList"}
              example:
                tasks: [{id: web.0, request: web, node: n2, state: placed, resources: {
                      cpus: 2, mem: 4096}, devices: [], ports: {http: 31000}, volumes: [],
                    queue: root.default}]
                revision: 3
        default: {$ref: "#/components/responses/Problem"}
  /v1/tasks/{id}:
    get:
      operationId: getTask
      tags: [tasks]
      summary: Get a task
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200":
          description: The task.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Task"}
              example: {id: web.0, request: web, node: n2, state: placed, resources: {
                  cpus: 2, mem: 4096}, devices: [], ports: {http: 31000}, volumes: [],
                queue: root.default}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: releaseTask
      tags: [tasks]
      summary: Release one task of a request
      description: It is not placed again, and its volumes are kept. A service's task
        answers 409; report its status instead.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "204": {description: The task is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/volumes:
    get:
      operationId: listVolumes
      tags: [volumes]
      summary: List volumes
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/NodeFilter"
        - $ref: "#/components/parameters/RequestFilter"
        - $ref: "#/components/parameters/ServiceFilter"
        - {name: state, in: query, schema: {$ref: "#/components/schemas/VolumeState"}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/VolumeList"}
              example:
                volumes: [{id: 0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11, path: data, type: ROOT,
                    size: 10240, node: n1, state: kept}]
                revision: 3
        default: {$ref: "#/components/responses/Problem"}
  /v1/volumes/{id}:
    get:
      operationId: getVolume
      tags: [volumes]
      summary: Get a volume
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200":
          description: The volume.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Volume"}
              example: {id: 0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11, path: data, type: ROOT,
                size: 10240, node: n1, state: kept}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteVolume
      tags: [volumes]
      summary: Start the release of a volume
      description: Answers 409 while a task uses it or a request waits for it.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "202":
          description: Its space stays taken until it is reported wiped.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Volume"}
              example: {id: 0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11, path: data, type: ROOT,
                size: 10240, node: n1, state: releasing}
        default: {$ref: "#/components/responses/Problem"}
  /v1/volumes/{id}/wiped:
    post:
      operationId: volumeWiped
      tags: [volumes]
      summary: Finish the release of a volume
      description: Answers 409 unless the volume was deleted first.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "204": {description: Its space is free.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tokens:
    post:
      operationId: createToken
      tags: [tokens]
      summary: Create a token
      description: Needs the scope admin. The answer is the only place where the secret
        appears.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TokenAsk"}
            example: {name: kafka-scheduler, scope: write, services: [kafka]}
      responses:
        "201":
          description: The token and its secret.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/IssuedToken"}
              example:
                token: {id: 6f1c1f0e-52a4-4c0b-9d57-0d6f3f1c8a11, name: kafka-scheduler,
                  scope: write, services: [kafka], created: "2027-01-04T09:00:00Z"}
                secret: berth_EXAMPLE
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listTokens
      tags: [tokens]
      summary: List tokens
      description: Needs the scope admin.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of tokens, by id.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TokenList"}
              example:
                tokens: [{id: 6f1c1f0e-52a4-4c0b-9d57-0d6f3f1c8a11, name: dashboard,
                    scope: read, created: "2027-01-04T09:00:00Z"}]
        default: {$ref: "#/components/responses/Problem"}
  /v1/tokens/{id}:
    delete:
      operationId: revokeToken
      tags: [tokens]
      summary: Revoke a token, and those that it created
      description: Needs the scope admin. Every replica refuses them within 1 s, and
        ends their open streams within 2 s.
      parameters:
        - $ref: "#/components/parameters/ID"
        - $ref: "#/components/parameters/Cluster"
      responses:
        "204": {description: The token is revoked.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/fit:
    post:
      operationId: whatIfFit
      tags: [what-if]
      summary: Count how many more of a shape fit
      description: Counts the tasks of one request, whatever its `count`. For a gang
        it counts whole gangs.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - {name: limit, in: query, description: Stop counting at this many tasks.,
          schema: {type: integer, minimum: 1, maximum: 100000, default: 100000}}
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
                reasons: [{code: insufficient, resource: cpus, nodes: 2, message: "2
                      of 2 nodes: not enough free cpus"}]
                verdict: not_now
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/drain:
    post:
      operationId: whatIfDrain
      tags: [what-if]
      summary: Play a drain through to its end
      description: Runs the drain as if each old task were released as soon as it
        had a replacement.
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
                  - {task: db.0, request: db, node: n1, state: tied, resources: {
                      cpus: 2}, volumes: [0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11]}
                  - {task: web.0, request: web, node: n1, state: moving, to: n2, replacement: web.0-1,
                    resources: {cpus: 1}}
                volumes: 1
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/loss:
    post:
      operationId: whatIfLoss
      tags: [what-if]
      summary: See whether the work on some nodes would fit on the rest
      description: With no body, or one that selects nothing, each zone is lost in
        turn.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LossSpec"}
            example: {each: zone}
      responses:
        "200":
          description: One scenario for the selection, or one for each zone, rack,
            region or node.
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
                    moves: [{task: web.0, request: web, node: n1, state: moving, to: n2,
                        resources: {cpus: 1}}]
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/apply:
    post:
      operationId: whatIfApply
      tags: [what-if]
      summary: Try a config, nodes and requests in turn
      description: Each step sees what those before it did. The first that is refused
        has an `error`, and is the last in the answer.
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
                steps: [{changed: true, nodes: {created: 1, updated: 0}}, {changed: true,
                    requests: {placed: 1}}]
                truncated: false
                revision: 12
        default: {$ref: "#/components/responses/Problem"}
  /v1/what-if/growth:
    post:
      operationId: whatIfGrowth
      tags: [what-if]
      summary: Count the nodes of one kind that would clear the queue
      description: The body describes one node. The copies are named after its `id`,
        which is `new` unless given.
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
          description: The count, and the requests that no number of such nodes would
            place.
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
                    reasons: [{code: insufficient, resource: gpus, nodes: 5, message: "5
                          of 5 nodes: not enough free gpus"}]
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
          description: Each remedy was tried alone, and placed at least one task.
            A request that is not waiting has none.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Explanation"}
              example:
                id: train
                state: waiting
                pending: 1
                cause: no_room
                reasons: [{code: insufficient, resource: cpus, nodes: 2, message: "2
                      of 2 nodes: not enough free cpus"}]
                verdict: not_now
                remedies:
                  - {kind: reduce, message: ask for 6 cpus instead of 8, places: 1,
                    resource: cpus, amount: 6}
                  - {kind: uncordon, message: uncordon the node n3, places: 1, node: n3}
                truncated: false
                revision: 7
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/applications:
    post:
      operationId: submitYarnApplication
      tags: [yarn]
      summary: Create an application
      description: The same id and body again is 200 and creates nothing; another
        body is 409.
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/YarnSubmission"}
            example:
              id: etl-7
              amResourceRequests: [{resourceName: "*", capability: {memory: 1024,
                    vCores: 1}}]
      responses:
        "200": {$ref: "#/components/responses/YarnApplicationNow"}
        "201": {$ref: "#/components/responses/YarnApplicationNow"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/applications/{id}:
    get:
      operationId: getYarnApplication
      tags: [yarn]
      summary: Read an application, its asks and its containers
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "200": {$ref: "#/components/responses/YarnApplicationNow"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteYarnApplication
      tags: [yarn]
      summary: Release an application's containers and asks, and forget it
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      responses:
        "204": {description: The application is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/applications/{id}/allocate:
    post:
      operationId: allocateYarn
      tags: [yarn]
      summary: Send asks and releases, and get new containers
      description: The last call, repeated, changes nothing and gets its containers
        again.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/ID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/YarnAllocateCall"}
            example:
              responseId: 0
              ask: [{priority: 20, resourceName: "*", numContainers: 3, capability: {
                    memory: 2048, vCores: 2}}]
      responses:
        "200":
          description: What is new since the last answer, and what is still outstanding.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/YarnAllocateAnswer"}
              example: {responseId: 1, allocatedContainers: [], preemptedContainers: [],
                resourceRequests: []}
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/import/resource-types:
    post:
      operationId: importYarnResourceTypes
      tags: [yarn]
      summary: Import resource-types.xml
      description: Declares the file's types, and sets the limits of memory and vcores.
        Other types stay.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/YarnDryRun"
      requestBody:
        required: true
        content:
          application/xml:
            schema: {type: string}
            example: |
              <configuration>
                <property><name>yarn.resource-types</name><value>scratch</value></property>
                <property><name>yarn.resource-types.scratch.units</name><value>G</value></property>
              </configuration>
      responses:
        "200": {$ref: "#/components/responses/YarnImported"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/import/resource-profiles:
    post:
      operationId: importYarnResourceProfiles
      tags: [yarn]
      summary: Import resource-profiles.json
      description: Adds the file's profiles, with `minimum` and `maximum`. Other profiles
        stay.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/YarnDryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, additionalProperties: true}
            example: {default: {memory-mb: 2048, vcores: 2}}
      responses:
        "200": {$ref: "#/components/responses/YarnImported"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/import/node-labels:
    post:
      operationId: importYarnNodeLabels
      tags: [yarn]
      summary: Import a list of node labels
      description: Declares each label as a partition. Other partitions stay.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/YarnDryRun"
      requestBody:
        required: true
        content:
          text/plain:
            schema: {type: string}
            example: spot(exclusive=false),gpu
      responses:
        "200": {$ref: "#/components/responses/YarnImported"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/import/capacity-scheduler:
    post:
      operationId: importYarnCapacityScheduler
      tags: [yarn]
      summary: Import capacity-scheduler.xml
      description: Replaces the queues of the last such import. Other queues stay.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/YarnDryRun"
      requestBody:
        required: true
        content:
          application/xml:
            schema: {type: string}
            example: |
              <configuration>
                <property><name>yarn.scheduler.capacity.root.queues</name><value>default</value></property>
                <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>100</value></property>
              </configuration>
      responses:
        "200": {$ref: "#/components/responses/YarnImported"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/import/nodes:
    post:
      operationId: importYarnNodes
      tags: [yarn]
      summary: Import a dump of /ws/v1/cluster/nodes
      description: Adds or updates each node. Other nodes stay.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/YarnDryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, additionalProperties: true}
            example:
              nodes:
                node:
                  - {id: "h1:8041", nodeHostName: h1, rack: /r1, state: RUNNING, totalResource: {
                      memory: 65536, vCores: 16}}
      responses:
        "200": {$ref: "#/components/responses/YarnImported"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/yarn/import/node-resources:
    post:
      operationId: importYarnNodeResources
      tags: [yarn]
      summary: Import one node's node-resources.xml
      description: Sets the amounts that the file names. The rest of the node stays.
      parameters:
        - $ref: "#/components/parameters/Cluster"
        - $ref: "#/components/parameters/YarnDryRun"
        - {name: node, in: query, required: true, description: The node's id. It is
            created if need be., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/xml:
            schema: {type: string}
            example: |
              <configuration>
                <property><name>yarn.nodemanager.resource.memory-mb</name><value>65536</value></property>
              </configuration>
      responses:
        "200": {$ref: "#/components/responses/YarnImported"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/imports/zookeeper:
    post:
      operationId: importZooKeeper
      tags: [zookeeper]
      summary: "Import the tree of a dcos-commons scheduler, all or nothing"
      description: "Needs the scope `admin`. It may be repeated, and never overwrites
        a service that has changed in Berth."
      parameters:
        - $ref: "#/components/parameters/Cluster"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ZooKeeperTree"}
            example: {dry_run: true, tree: {/dcos-service-db/SchemaVersion: MQ==,
                /dcos-service-db/Properties/plan: REVQTE9Z}}
      responses:
        "200":
          description: "What was imported, and what was not acted on."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ZooKeeperImport"}
              example: {schema: 1, dry_run: true, ignored: [], services: [{id: db,
                    outcome: created, versions: 0, pods: 0, reservations: 0, orphans: 0,
                    launches: 0, task_infos: 0, overrides: 0, properties: 1}]}
        default: {$ref: "#/components/responses/Problem"}
