# Only public paths are listed, so that /v1/admin, /console and /metrics stay inside the cluster.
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
          - path: /v1/boards
            pathType: Prefix
            backend: &gateway
              service: {name: gateway, port: {name: http}}
          - {path: /v1/bots, pathType: Prefix, backend: *gateway}
          - {path: /v1/captcha, pathType: Prefix, backend: *gateway}
          - {path: /v1/challenges, pathType: Prefix, backend: *gateway}
          - {path: /v1/champions, pathType: Prefix, backend: *gateway}
          - {path: /v1/email-confirmations, pathType: Prefix, backend: *gateway}
          - {path: /v1/games, pathType: Prefix, backend: *gateway}
          - {path: /v1/guests, pathType: Prefix, backend: *gateway}
          - {path: /v1/invitations, pathType: Prefix, backend: *gateway}
          - {path: /v1/me, pathType: Prefix, backend: *gateway}
          - {path: /v1/names, pathType: Prefix, backend: *gateway}
          - {path: /v1/password-resets, pathType: Prefix, backend: *gateway}
          - {path: /v1/players, pathType: Prefix, backend: *gateway}
          - {path: /v1/pools, pathType: Prefix, backend: *gateway}
          - {path: /v1/rankings, pathType: Prefix, backend: *gateway}
          - {path: /v1/ratings, pathType: Prefix, backend: *gateway}
          - {path: /v1/reports, pathType: Prefix, backend: *gateway}
          - {path: /v1/changes, pathType: Prefix, backend: *gateway}
          - {path: /v1/results, pathType: Prefix, backend: *gateway}
          - {path: /v1/rules, pathType: Prefix, backend: *gateway}
          - {path: /v1/sessions, pathType: Prefix, backend: *gateway}
          - {path: /v1/site, pathType: Prefix, backend: *gateway}
          - {path: /v1/tournaments, pathType: Prefix, backend: *gateway}
          - {path: /v1/unsubscribe, pathType: Prefix, backend: *gateway}
          - {path: /v1/ws, pathType: Prefix, backend: *gateway}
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
