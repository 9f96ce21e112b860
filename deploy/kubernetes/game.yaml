apiVersion: apps/v1
kind: Deployment
metadata:
  name: game
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: game
  template:
    metadata:
      labels: *labels
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: fivefold
          args: [game, --metrics-port, "9100"]
          ports:
            - {name: http, containerPort: 9100}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: game
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: game
