apiVersion: apps/v1
kind: Deployment
metadata:
  name: bot
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: bot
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
          args: [bot, --url, "http://gateway:8000", --metrics-port, "9100"]
          ports:
            - {name: http, containerPort: 9100}
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 768Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bot
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: bot
