# Four machines in three zones, each with one disk for a database.
nodes:
  - {id: a1, zone: a, resources: &size {cpus: 16, mem: 64Gi, disk: 100Gi}, ports: 5432-5440, mounts: &disks [{root: /mnt/0, size: 1Ti, profile: nvme}]}
  - {id: b1, zone: b, resources: *size, ports: 5432-5440, mounts: *disks}
  - {id: c1, zone: c, resources: *size, ports: 5432-5440, mounts: *disks}
  - {id: a2, zone: a, resources: *size, ports: 5432-5440, mounts: *disks}
