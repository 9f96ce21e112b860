apiVersion: v1
kind: Namespace
metadata:
  name: fivefold
  labels:
    pod-security.kubernetes.io/enforce: restricted
