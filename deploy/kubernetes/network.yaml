# Fivefold's pods reach each other. Namespaces labelled fivefold-access=true, which are those of the
# ingress controller and of Prometheus, reach the HTTP ports. Nothing else gets in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fivefold
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: fivefold
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: fivefold
    - from:
        - namespaceSelector:
            matchLabels:
              fivefold-access: "true"
      ports:
        - port: 8000
        - port: 9100
