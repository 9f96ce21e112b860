# The paths are listed so that /metrics and /console stay inside the cluster.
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
          # The longer prefix wins, and no pod is behind this service.
          - path: /v1/admin
            pathType: Prefix
            backend:
              service: {name: closed, port: {name: http}}
          - {path: /static, pathType: Prefix, backend: *gateway}
          - {path: /, pathType: Exact, backend: *gateway}
          - {path: /dashboard, pathType: Exact, backend: *gateway}
          - {path: /docs, pathType: Exact, backend: *gateway}
          - {path: /readyz, pathType: Exact, backend: *gateway}
          # The site's own addresses, typed without their #.
          - {path: /play, pathType: Prefix, backend: *gateway}
          - {path: /join, pathType: Prefix, backend: *gateway}
          - {path: /game, pathType: Prefix, backend: *gateway}
          - {path: /replay, pathType: Prefix, backend: *gateway}
          - {path: /review, pathType: Prefix, backend: *gateway}
          - {path: /games, pathType: Prefix, backend: *gateway}
          - {path: /inbox, pathType: Prefix, backend: *gateway}
          - {path: /account, pathType: Prefix, backend: *gateway}
          - {path: /boards, pathType: Prefix, backend: *gateway}
          - {path: /player, pathType: Prefix, backend: *gateway}
          - {path: /rules, pathType: Prefix, backend: *gateway}
          - {path: /register, pathType: Prefix, backend: *gateway}
          - {path: /sign-in, pathType: Prefix, backend: *gateway}
          - {path: /champions, pathType: Prefix, backend: *gateway}
          - {path: /search, pathType: Prefix, backend: *gateway}
          - {path: /watch, pathType: Prefix, backend: *gateway}
          - {path: /tournaments, pathType: Prefix, backend: *gateway}
          - {path: /tournament, pathType: Prefix, backend: *gateway}
          - {path: /organise, pathType: Prefix, backend: *gateway}
          # Some controllers refuse a dot in a path of the other two types.
          - {path: /openapi.json, pathType: ImplementationSpecific, backend: *gateway}
          - {path: /asyncapi.json, pathType: ImplementationSpecific, backend: *gateway}
---
apiVersion: v1
kind: Service
metadata:
  name: closed
spec:
  ports:
    - {name: http, port: 8000}
