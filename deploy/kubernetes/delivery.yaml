apiVersion: apps/v1
kind: Deployment
metadata:
  name: delivery
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: delivery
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
          args: [delivery, --metrics-port, "9100"]
          ports:
            - {name: http, containerPort: 9100}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: site, mountPath: /site}
            - {name: site-languages, mountPath: /site/languages}
      volumes:
        - name: site
          configMap: {name: site, optional: true}
        - name: site-languages
          configMap: {name: site-languages, optional: true}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: delivery
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: delivery
