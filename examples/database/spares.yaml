nodes:
  - {id: b2, zone: b, resources: &size {cpus: 16, mem: 64Gi, disk: 100Gi}, ports: 5432-5440, mounts: &disks [{root: /mnt/0, size: 1Ti, profile: nvme}]}
  - {id: c2, zone: c, resources: *size, ports: 5432-5440, mounts: *disks}
