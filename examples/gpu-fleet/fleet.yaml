config:
  queues:
    - {name: research, guaranteed: {gpus: 8}, preemption: true}
    - {name: product, guaranteed: {gpus: 8}, maximum: {gpus: 12}, preemption: true}
nodes:
  - {id: g1, attributes: {model: A100}, resources: {cpus: 64, mem: 512Gi, gpus: 8}}
  - {id: g2, attributes: {model: L4}, resources: {cpus: 32, mem: 256Gi, gpus: 4}}
  - {id: g3, attributes: {model: L4}, resources: {cpus: 32, mem: 256Gi, gpus: 4}}
