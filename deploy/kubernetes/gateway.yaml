apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 3
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: gateway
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
          args: [gateway]
          ports:
            - {name: http, containerPort: 8000}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          lifecycle:
            # It goes on serving until the ingress has heard that it is leaving.
            preStop:
              exec:
                command: [sleep, "5"]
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
  name: gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: gateway
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector:
    app.kubernetes.io/name: fivefold
    app.kubernetes.io/component: gateway
  ports:
    - {name: http, port: 8000, targetPort: http}
