# The paths are listed so that /metrics stays inside the cluster.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: fivefold
spec:
  tls:
    - hosts: [dice.example]
      secretName: certificate
  rules:
    - host: dice.example
      http:
        paths:
          - path: /v1
            pathType: Prefix
            backend: &gateway
              service: {name: gateway, port: {name: http}}
          - {path: /static, pathType: Prefix, backend: *gateway}
          - {path: /, pathType: Exact, backend: *gateway}
          - {path: /dashboard, pathType: Exact, backend: *gateway}
          - {path: /docs, pathType: Exact, backend: *gateway}
          - {path: /readyz, pathType: Exact, backend: *gateway}
          # Some controllers refuse a dot in a path of the other two types.
          - {path: /openapi.json, pathType: ImplementationSpecific, backend: *gateway}
          - {path: /asyncapi.json, pathType: ImplementationSpecific, backend: *gateway}
