config:
  profiles: {small: {cpus: 1, mem: 2Gi}}
nodes:
  - {id: n2, zone: b, resources: {cpus: 16, mem: 64Gi}}
requests:
  - {id: api, profile: small, count: 2}
---
name: cache
pods:
  node: {count: 1, tasks: {server: {goal: RUNNING, cmd: ./cache, cpus: 1, memory: 1Gi}}}
