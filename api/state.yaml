tags:
  - {name: state, description: "What a scheduler keeps: statuses, overrides, properties, versions, its framework id and its lock."}
paths:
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
          description: "Its task info (for the scope `write`), its latest launch and status, and its override."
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
  /v1/services/{service}/statuses:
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
              example: {statuses: [{name: web, task_id: web-1, state: TASK_RUNNING, status: {task_id: {value: web-1}, state: TASK_RUNNING}}], revision: 3}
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
              example: {overrides: [{name: web, goal: PAUSED, progress: COMPLETE}], revision: 3}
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
        - {name: prefix, in: query, description: Only keys that begin with it., schema: {type: string}}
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
            example: {name: db, pods: {data: {count: 1, tasks: {server: {goal: RUNNING, cmd: ./serve, cpus: 1}}}}}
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
              example: {versions: [{id: 5f1c2a9e, created: "2030-01-01T00:00:00Z", target: true}], revision: 3}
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
        - {name: holder, in: query, required: true, description: As it was given to take the lock., schema: {type: string}}
        - $ref: "#/components/parameters/FencingToken"
      responses:
        "204": {description: Nobody holds it now.}
        default: {$ref: "#/components/responses/Problem"}
components:
  parameters:
    PropertyKey:
      name: key
      in: path
      required: true
      schema: {type: string}
    IfMatch:
      name: If-Match
      in: header
      description: ETags of which the property must have one, or `*` for any. Otherwise the answer is 412.
      schema: {type: string}
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: ETags that the property must not have, or `*` if it must not exist.
      schema: {type: string}
    FencingToken:
      name: Berth-Fencing-Token
      in: header
      description: The token of the service's lock. Every write beneath a service takes it, and is refused with 409 once it is stale.
      schema: {type: integer, format: int64}
  schemas:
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
