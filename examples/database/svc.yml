name: orders
pods:
  db:
    count: 3
    placement: '@zone:UNIQUE'
    tasks:
      server:
        goal: RUNNING
        cmd: ./db --data data --port $PORT
        cpus: 8
        memory: 32Gi
        ports: {sql: {port: 5432, env-key: PORT}}
        volume: {path: data, type: MOUNT, size: 500Gi, profiles: [nvme]}
