# One PostgreSQL, for ended games. Play goes on while it is away, so no service waits for it.
# For a PostgreSQL of your own, leave this file out and put its URL in the secret.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: archive
spec:
  serviceName: archive
  replicas: 1
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: fivefold
      app.kubernetes.io/component: archive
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
        - name: postgres
          image: postgres:18.6
          # The image's own entry point needs a password, takes it only once, and makes a superuser.
          command: [sh, -ec]
          args:
            - |
              if [ ! -d "$PGDATA" ]; then
                rm -rf "$PGDATA.new"
                initdb -D "$PGDATA.new" -U postgres -A reject -E UTF8 --no-locale --no-instructions
                printf '%s\n' 'CREATE ROLE fivefold LOGIN' 'CREATE DATABASE fivefold OWNER fivefold' |
                  postgres --single -D "$PGDATA.new" -c exit_on_error=on postgres >/dev/null
                mv "$PGDATA.new" "$PGDATA"
                sync "$PGDATA/.."
              fi
              chmod 700 "$PGDATA"
              echo "ALTER ROLE fivefold PASSWORD '$PGPASSWORD'" | postgres --single postgres >/dev/null
              if [ "$PGPASSWORD" ]; then method=scram-sha-256; else method=trust; fi
              printf '%s\n' 'local all postgres peer' "host fivefold fivefold all $method" >/tmp/hba.conf
              exec postgres -h '*' -k /tmp -c hba_file=/tmp/hba.conf
          env:
            - {name: PGDATA, value: /var/lib/postgresql/archive}
            - {name: PGHOST, value: 127.0.0.1}
            - {name: PGUSER, value: fivefold}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: secrets, key: ARCHIVE_PASSWORD}
          ports:
            - {name: postgres, containerPort: 5432}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # It does not listen while it recovers from a crash, and a liveness probe would cut that short.
          readinessProbe:
            exec:
              command: [psql, --no-password, --command, SELECT 1]
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        # Parallel queries and vacuums outgrow a container's own 64 MB.
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 256Mi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: archive
spec:
  selector:
    app.kubernetes.io/name: fivefold
    app.kubernetes.io/component: archive
  ports:
    - {name: postgres, port: 5432, targetPort: postgres}
