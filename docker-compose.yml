# docker compose up -d --wait                        one of each service, at http://127.0.0.1:8000
# docker compose --profile scaled up -d --wait       more of each, behind a proxy on ports 80 and 443
# docker compose --profile monitoring up -d --wait   with Prometheus and Grafana
# docker compose --profile backup up -d --wait       with a backup every hour
# docker compose --profile mirror up -d --wait       with SQL tables for dashboards
#
# Settings come from the shell or from .env. docs/operators/deployment.md lists them.
name: fivefold

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-settings: &settings
  FIVEFOLD_REDIS_URL: ${FIVEFOLD_REDIS_URL:-redis://:${STORE_PASSWORD:-}@store:6379}
  FIVEFOLD_ARCHIVE_URL: ${FIVEFOLD_ARCHIVE_URL:-postgresql://fivefold:${ARCHIVE_PASSWORD:-}@archive:5432/fivefold}
  # A name without a value is passed on only if it is set.
  FIVEFOLD_ARCHIVE_AFTER:
  FIVEFOLD_SLEEP_AFTER:
  FIVEFOLD_WAIT_REPLICAS:
  FIVEFOLD_DURABILITY:
  FIVEFOLD_PARTITIONS:
  FIVEFOLD_TIME_ZONE:
  FIVEFOLD_LOG_LEVEL:
  FIVEFOLD_LOG_FORMAT:

x-gateway-settings: &gateway-settings
  <<: *settings
  FIVEFOLD_PUBLIC_URL:
  FIVEFOLD_RATE_LIMITS:
  FIVEFOLD_RATES:
  FIVEFOLD_CAPTCHA:
  FIVEFOLD_GUESTS:
  FIVEFOLD_REGISTRATION:
  FIVEFOLD_ACCESS:
  FIVEFOLD_TRUSTED_PROXIES:
  FIVEFOLD_CORS_ORIGINS:
  FIVEFOLD_SMTP_URL:
  FIVEFOLD_MAIL_FROM:
  FIVEFOLD_SITE: /site
  FIVEFOLD_OIDC_ISSUER:
  FIVEFOLD_OIDC_AUDIENCE:
  FIVEFOLD_MAX_IN_FLIGHT:
  FIVEFOLD_MAX_WATCHES:
  FIVEFOLD_SEND_TIMEOUT:

x-checking: &checking
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 1m

x-service: &service
  <<: *confined
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  volumes: ["tables:/data"]
  stop_grace_period: 15s
  environment: *settings
  # Not the archive: play goes on without it.
  depends_on:
    store: {condition: service_healthy}
  healthcheck:
    <<: *checking
    test: [CMD, probe, "http://127.0.0.1:9100/healthz"]

x-gateway: &gateway
  <<: *service
  command: [gateway]
  volumes: &with-site ["tables:/data", "${SITE_FOLDER:-./deploy/site}:/site:ro"]
  environment: *gateway-settings
  healthcheck:
    <<: *checking
    # Docker only reports health, so this can be the strict check: would a command be answered?
    test: [CMD, probe, "http://127.0.0.1:8000/readyz"]

services:
  store:
    <<: *confined
    image: redis:${REDIS_VERSION:-8.8.0}
    user: redis
    read_only: true
    # The image's own entry point loads modules, which Fivefold has no use for.
    entrypoint: [redis-server]
    command: [
      --dir, /data,
      --appendonly, "yes",
      --appendfsync, always,
      --aof-load-truncated, "no",
      --save, "",
      --maxmemory, "${STORE_MEMORY:-1gb}",
      --maxmemory-policy, noeviction,
      --stream-node-max-bytes, "768",
      --zset-max-listpack-entries, "512",
      --protected-mode, "no",
      --requirepass, "${STORE_PASSWORD:-}",
    ]
    environment:
      REDISCLI_AUTH: ${STORE_PASSWORD:-}
    volumes: ["store:/data"]
    stop_grace_period: 1m
    healthcheck:
      <<: *checking
      # redis-cli exits 0 on an error too, such as LOADING.
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      start_period: 10m

  archive:
    <<: *confined
    image: postgres:18.6
    user: postgres
    read_only: true
    tmpfs: [/tmp]
    # Parallel queries and vacuums outgrow Docker's 64 MB.
    shm_size: 256mb
    # The image's own entry point needs a password, takes it only once, and makes a superuser.
    entrypoint: [sh, -ec]
    command:
      - |
        if [ ! -d "$$PGDATA" ]; then
          rm -rf "$$PGDATA.new"
          initdb -D "$$PGDATA.new" -U postgres -A reject -E UTF8 --no-locale --no-instructions
          printf '%s\n' 'CREATE ROLE fivefold LOGIN' 'CREATE DATABASE fivefold OWNER fivefold' |
            postgres --single -D "$$PGDATA.new" -c exit_on_error=on postgres >/dev/null
          mv "$$PGDATA.new" "$$PGDATA"
          sync "$$PGDATA/.."
        fi
        chmod 700 "$$PGDATA"
        echo "ALTER ROLE fivefold PASSWORD '$$PGPASSWORD'" | postgres --single postgres >/dev/null
        if [ "$$PGPASSWORD" ]; then method=scram-sha-256; else method=trust; fi
        printf '%s\n' 'local all postgres peer' "host fivefold fivefold all $$method" >/tmp/hba.conf
        exec postgres -h '*' -k /tmp -c hba_file=/tmp/hba.conf
    environment:
      PGDATA: /var/lib/postgresql/archive
      PGHOST: 127.0.0.1
      PGUSER: fivefold
      PGPASSWORD: ${ARCHIVE_PASSWORD:-}
    volumes: ["archive:/var/lib/postgresql"]
    stop_grace_period: 1m
    healthcheck:
      <<: *checking
      # pg_isready would pass without logging in.
      test: [CMD, psql, --no-password, --command, SELECT 1]
      start_period: 10m

  gateway:
    <<: *gateway
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]

  game: &game
    <<: *service
    command: [game, --metrics-port, "9100"]

  ranking: &ranking
    <<: *service
    command: [ranking, --metrics-port, "9100"]
    environment:
      <<: *settings
      FIVEFOLD_PLUGINS:

  delivery: &delivery
    <<: *service
    command: [delivery, --metrics-port, "9100"]
    volumes: *with-site
    environment:
      <<: *settings
      FIVEFOLD_PUBLIC_URL:
      FIVEFOLD_SMTP_URL:
      FIVEFOLD_MAIL_FROM:
      FIVEFOLD_SITE: /site
      FIVEFOLD_REMIND_AFTER:

  bot: &bot
    <<: *service
    command: [bot, --url, "http://gateway:8000", --metrics-port, "9100"]
    environment:
      <<: *settings
      # Docker may hand a container the host's HTTP_PROXY.
      no_proxy: gateway
    depends_on:
      gateway: {condition: service_healthy}

  # The scaled profile. Through the aliases, one name resolves to every replica of a service.

  proxy:
    <<: *confined
    profiles: [scaled]
    image: caddy:2.11.2
    user: "10001:10001"
    read_only: true
    # The image's binary carries this capability, and does not start without it.
    cap_add: [NET_BIND_SERVICE]
    sysctls:
      net.ipv4.ip_unprivileged_port_start: 0
    environment:
      SITE: ${SITE:-http://}
      CONSOLE_NETS: ${CONSOLE_NETS:-0.0.0.0/32}
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    networks:
      edge:
        ipv4_address: ${EDGE_NET:-10.213.55}.2
    depends_on:
      gateway-pool: {condition: service_healthy}
    healthcheck:
      <<: *checking
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:2020"]

  gateway-pool:
    <<: *gateway
    profiles: [scaled]
    scale: ${GATEWAY_POOL:-3}
    environment:
      <<: *gateway-settings
      FIVEFOLD_TRUSTED_PROXIES: ${EDGE_NET:-10.213.55}.2
    networks:
      default: {aliases: [gateway]}
      edge:

  game-pool:
    <<: *game
    profiles: [scaled]
    scale: ${GAME_POOL:-1}
    networks:
      default: {aliases: [game]}

  ranking-pool:
    <<: *ranking
    profiles: [scaled]
    scale: ${RANKING_POOL:-1}
    networks:
      default: {aliases: [ranking]}

  delivery-pool:
    <<: *delivery
    profiles: [scaled]
    scale: ${DELIVERY_POOL:-1}
    networks:
      default: {aliases: [delivery]}

  bot-pool:
    <<: *bot
    profiles: [scaled]
    scale: ${BOT_POOL:-1}
    networks:
      default: {aliases: [bot]}

  # The backup profile.

  backup:
    <<: *service
    profiles: [backup]
    command: [backup, --into, /data/backups, --every, "${FIVEFOLD_BACKUP_EVERY:-3600}"]
    environment:
      <<: *settings
      FIVEFOLD_BACKUP_KEEP:
    volumes: ["${BACKUPS:-backups}:/data"]
    depends_on:
      gateway: {condition: service_healthy}
    # It opens no port. `fivefold status` and an alert tell how it does.
    healthcheck: {disable: true}

  # The mirror profile. It reads the public feed, so it gets none of the store's settings.

  mirror:
    <<: *service
    profiles: [mirror]
    command: [mirror, "http://gateway:8000"]
    environment:
      FIVEFOLD_INTO: ${FIVEFOLD_INTO:-sqlite:/data/mirror.sqlite3}
      FIVEFOLD_TOKEN:
      FIVEFOLD_LOG_LEVEL:
      FIVEFOLD_LOG_FORMAT:
      no_proxy: gateway
    volumes: ["mirror:/data"]
    depends_on:
      gateway: {condition: service_healthy}
    # It opens no port for the image's own check.
    healthcheck: {disable: true}

  # The monitoring profile.

  prometheus:
    <<: *confined
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    <<: *confined
    profiles: [monitoring]
    image: grafana/grafana:12.1.1
    environment:
      # Anyone on this machine may look, and nobody can sign in with the default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fivefold.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/datasources.yml:/etc/grafana/provisioning/datasources/fivefold.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/fivefold.yml:ro
      - ./deploy/grafana/fivefold.json:/etc/grafana/dashboards/fivefold.json:ro

networks:
  # Only the proxy and its gateways. The proxy's address is outside the range that Docker hands out.
  edge:
    ipam:
      config:
        - subnet: ${EDGE_NET:-10.213.55}.0/24
          ip_range: ${EDGE_NET:-10.213.55}.128/25

volumes:
  store:
  archive:
  tables:
  backups:
  mirror:
  certificates:
  prometheus:
