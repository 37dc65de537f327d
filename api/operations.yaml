tags:
  - {name: operations, description: "The metrics and profiles of the replica that is called. These calls are never forwarded."}
paths:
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
  /readyz:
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
  /metrics:
    get:
      operationId: getMetrics
      tags: [operations]
      summary: Get Prometheus metrics
      description: Needs the scope read. A token that is limited to clusters gets only their gauges.
      parameters:
        - name: cluster
          in: query
          description: Only this cluster's gauges, and not those of every cluster that the replica leads.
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
      description: Needs the scope admin, without a limit to clusters or services. With an empty name, the answer is a page that lists them.
      parameters:
        - name: profile
          in: path
          required: true
          description: "`profile` for the CPU, `trace`, or a named profile such as `heap`, `allocs` or `goroutine`."
          schema: {type: string}
          example: heap
        - name: seconds
          in: query
          description: How long to record. A named profile then shows the change over that time.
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
          description: A problem, or in plain text the runtime's refusal, such as of a second CPU profile at once.
          content:
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}
            text/plain:
              schema: {type: string}
