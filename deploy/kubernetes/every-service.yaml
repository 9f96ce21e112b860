# What the four services have in common. kustomization.yaml merges it into each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  minReadySeconds: 5
  # For restarts within one format. Before a change of format, scale to zero.
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    spec:
      automountServiceAccountToken: false
      # Or else a Service called fivefold would set FIVEFOLD_PORT to a URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: fivefold
          image: fivefold
          envFrom:
            - configMapRef: {name: settings}
            # FIVEFOLD_REDIS_URL and FIVEFOLD_ARCHIVE_URL, which hold passwords.
            - secretRef: {name: secrets}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # /healthz answers once the service has opened the store, and for as long as its event
          # loop turns. The gateway's /readyz is no probe: it fails on every gateway at once when
          # the game workers are down, and would take pages, boards and streams down with them.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 3
            # Half an hour, since a service first migrates a store of an older format.
            failureThreshold: 900
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - {name: tables, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tables
          emptyDir: {sizeLimit: 256Mi}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
