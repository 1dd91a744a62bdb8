# The scheduler finds no node for these pods,
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: unschedulable}
spec:
  replicas: 5
  selector: {matchLabels: {app: unschedulable}}
  template:
    metadata: {labels: {app: unschedulable}}
    spec:
      containers: [{name: main, image: "node.test/pause:1"}]
---
# and the controller manager cannot create this one.
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: forbidden}
spec:
  selector: {matchLabels: {app: forbidden}}
  template:
    metadata: {labels: {app: forbidden}}
    spec:
      serviceAccountName: missing
      containers: [{name: main, image: "node.test/pause:1"}]
