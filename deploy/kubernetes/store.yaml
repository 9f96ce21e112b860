# One durable Redis. It has no replica, and so no disruption budget: one would only block a drain.
# For failover, leave this file out and put a Sentinel or Cluster URL in the secret.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
spec:
  serviceName: store
  replicas: 1
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: store
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8.8.0
          command: [redis-server]
          args: [
            --dir, /data,
            --appendonly, "yes",
            --appendfsync, always,
            --aof-load-truncated, "no",
            --save, "",
            --maxmemory, 2gb,
            --maxmemory-policy, noeviction,
            --stream-node-max-bytes, "768",
            --zset-max-listpack-entries, "512",
            --requirepass, $(REDISCLI_AUTH),
          ]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: secrets, key: STORE_PASSWORD}
          ports:
            - {name: redis, containerPort: 6379}
          # Twice maxmemory: rewriting the append-only file forks the server.
          resources:
            requests: {cpu: 500m, memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Redis listens while it loads its file, so a long load is unready but not restarted.
          livenessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 10
            failureThreshold: 6
          readinessProbe:
            exec:
              command: [sh, -c, "redis-cli -p 6379 ping | grep -q PONG"]
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 5
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: store
spec:
  selector:
    app.kubernetes.io/name: fivefold
    app.kubernetes.io/component: store
  ports:
    - {name: redis, port: 6379, targetPort: redis}
