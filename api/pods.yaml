tags:
  - {name: pods, description: "The pods of a service, on Mesos offers or on registered nodes."}
paths:
  /v1/services/{service}/pods/{pod}/place:
    post:
      operationId: placePod
      tags: [pods]
      summary: Place, relaunch or replace a pod
      description: The same `id`, or the same call with the same offer ids, replays a placement. A service keeps to one source.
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
                reasons: [{code: insufficient, resource: cpus, nodes: 1, message: "1 of 1 offers: not enough free cpus"}]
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
                    call: {framework_id: {value: f1}, type: DECLINE, decline: {offer_ids: [{value: o1}], filters: {refuse_seconds: 5}}}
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
              example: {service: db, name: data-0, type: data, index: 0, state: stopped, node: a1, hostname: a1.example, tasks: [], reservations: []}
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
                kill: [{framework_id: {value: f1}, type: KILL, kill: {task_id: {value: db__data-0-server__7c1e}, agent_id: {value: a1}}}]
        default: {$ref: "#/components/responses/Problem"}
components:
  parameters:
    Pod:
      name: pod
      in: path
      required: true
      description: The pod's type and index, such as `data-0`.
      schema: {type: string}
  responses:
    PodList:
      description: One page.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PodList"}
          example:
            pods: [{service: db, name: data-0, type: data, index: 0, state: stopped, node: a1, hostname: a1.example, tasks: []}]
            revision: 3
  schemas:
    PodAsk:
      description: With `offers` absent, the pod goes on registered nodes.
      type: object
      additionalProperties: false
      properties:
        id: {type: string, description: Makes the call safe to retry.}
        offers: {$ref: "#/components/schemas/MesosMessages"}
        tasks: {type: array, maxItems: 128, description: The tasks to launch. Those with the goal RUNNING unless given., items: {type: string}}
        replace: {type: boolean, description: Give up the pod's place and volumes for a new place.}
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
        refuse_seconds: {type: number, format: double, minimum: 0, maximum: 31536000, default: 5}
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
        moving_to: {type: string, description: The node on which a drain holds room for it. Place it with `replace` to move it there.}
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
        reservations: {type: array, description: A list leaves them out., items: {$ref: "#/components/schemas/Reservation"}}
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
