tags:
  - {name: tasks, description: Work that has a place.}
  - {name: volumes, description: "Persistent space, which outlives its task."}
paths:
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
        - {name: victims, in: query, description: Only tasks that were preempted., schema: {type: boolean}}
        - {name: ended, in: query, description: Also the launches of services that have ended., schema: {type: boolean}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TaskList"}
              example:
                tasks: [{id: web.0, request: web, node: n2, state: placed, resources: {cpus: 2, mem: 4096}, devices: [], ports: {http: 31000}, volumes: [], queue: root.default}]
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
              example: {id: web.0, request: web, node: n2, state: placed, resources: {cpus: 2, mem: 4096}, devices: [], ports: {http: 31000}, volumes: [], queue: root.default}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: releaseTask
      tags: [tasks]
      summary: Release one task of a request
      description: It is not placed again, and its volumes are kept. A service's task answers 409; report its status instead.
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
                volumes: [{id: 0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11, path: data, type: ROOT, size: 10240, node: n1, state: kept}]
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
              example: {id: 0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11, path: data, type: ROOT, size: 10240, node: n1, state: kept}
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
              example: {id: 0b9c6f0e-5d0a-4c55-9d53-2f6a1c7e8b11, path: data, type: ROOT, size: 10240, node: n1, state: releasing}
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
components:
  schemas:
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
        state: {type: string, description: "`placed` or `preempted`; for a service's task, its last Mesos state."}
        resources: {$ref: "#/components/schemas/Amounts"}
        devices: {type: array, description: The numbers of its gpus., items: {type: integer}}
        ports: {type: object, additionalProperties: {type: integer}}
        volumes: {type: array, items: {$ref: "#/components/schemas/TaskVolume"}}
        queue: {type: string}
        partition: {type: string}
        priority: {type: integer, format: int32}
        opportunistic: {type: boolean}
        locality: {type: string, description: How closely its place meets the request's locality.}
        tags: {type: array, items: {type: string}}
        shared: {type: array, description: The shared regions that `resources` includes., items: {type: string}}
        victim: {$ref: "#/components/schemas/Victim"}
        replaces: {type: string, description: The task that a drain reserved this one to take the place of.}
        replaced_by: {type: string, description: "Its replacement, which a drain has reserved. Start that, then release this task."}
        version: {type: string, description: Of the spec that it was launched from.}
        message: {type: string, description: Of its last status.}
        healthy: {type: boolean}
        unwanted: {type: boolean, description: "It was superseded or its pod was released, so it should be killed."}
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
        size: {type: number, format: double, description: "In MiB. For a MOUNT volume, that of the whole disk."}
        root: {type: string}
        profile: {type: string}
    VolumeState:
      type: string
      description: A request's volume is `attached`, `kept` or `releasing`. A pod's has the state of its reservation.
      enum: [attached, kept, releasing, intended, confirmed, orphan]
    Volume:
      type: object
      additionalProperties: false
      required: [id, path, type, size, node, state]
      properties:
        id: {type: string}
        path: {type: string}
        type: {type: string, description: "`ROOT` or `MOUNT`."}
        size: {type: number, format: double, description: "In MiB. For a MOUNT volume, that of the whole disk."}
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
