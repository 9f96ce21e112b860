# kubectl apply -k deploy/kubernetes   It needs the secret from docs/operators/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fivefold

resources:
  - namespace.yaml
  - store.yaml
  - archive.yaml
  - gateway.yaml
  - game.yaml
  - ranking.yaml
  - delivery.yaml
  - bot.yaml
  - backup.yaml
  - ingress.yaml
  - network.yaml

images:
  - name: fivefold
    newName: registry.example/fivefold
    newTag: 1.0.0

# Any setting of the services. A change restarts the services, one pod at a time.
configMapGenerator:
  - name: settings
    literals:
      - FIVEFOLD_PUBLIC_URL=https://dice.example
      # Where the ingress controller's pods get their addresses. Narrow it to your pod network.
      - FIVEFOLD_TRUSTED_PROXIES=10.0.0.0/8
      # For your own name, look and languages, uncomment what follows and list your files.
      # - FIVEFOLD_SITE=/site
  # - name: site
  #   files: [site/site.toml, site/logo.svg, site/style.css]
  # - name: site-languages
  #   files: [site/languages/pl.json]

patches:
  - path: every-service.yaml
    target:
      kind: Deployment
