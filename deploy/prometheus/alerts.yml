# Every gateway reports the store's gauges, so rules take their max, never their sum.
groups:
  - name: fivefold-services
    rules:
      - alert: FivefoldNoGateway
        expr: absent(up{job="fivefold-gateway"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No gateway answers, so the site is down.
      - alert: FivefoldNoGameWorker
        expr: max(fivefold_workers{service="game"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No game worker runs, or the store takes no writes. Nobody can play.
      - alert: FivefoldNoRankingWorker
        expr: max(fivefold_workers{service="ranking"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No ranking worker runs. Boards and profiles wait for one.
      - alert: FivefoldProcessDown
        expr: up{job=~"fivefold-.+"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Read its log."
      - alert: FivefoldProcessBusy
        expr: rate(process_cpu_seconds_total{job=~"fivefold-.+"}[5m]) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} uses most of its one core. Start another."

  - name: fivefold-commands
    rules:
      - alert: FivefoldCommandsFailing
        expr: |
          sum(rate(fivefold_gateway_commands_total{outcome=~"unavailable|outcome_unknown"}[5m]))
            / sum(rate(fivefold_gateway_commands_total[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of commands get 503 or 504."
      - alert: FivefoldCommandsSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(fivefold_gateway_command_seconds_bucket[5m])))
            > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One command in a hundred takes over half a second. Check CPU and the store's disk.
      - alert: FivefoldQueueLong
        expr: max by (partition) (fivefold_queue_depth) > 1000
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} commands wait in partition {{ $labels.partition }}."
      - alert: FivefoldDeadLetters
        expr: max by (partition) (fivefold_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: Partition {{ $labels.partition }} has commands that could not be handled.
      - alert: FivefoldBoardsBehind
        expr: max by (partition) (fivefold_projection_lag) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The boards are {{ $value }} entries behind partition {{ $labels.partition }}.
      - alert: FivefoldBoardsAhead
        expr: min(fivefold_projection_lag) < 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The boards show games that a failover lost. Run `fivefold rebuild`.
      - alert: FivefoldSubscriptionBehind
        expr: max by (name) (fivefold_subscription_lag{name!~"boards|profiles|lists|inbox|playing"}) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} is {{ $value }} entries behind. See the logs of its workers."
      - alert: FivefoldSubscriptionStopped
        expr: max by (name) (fivefold_subscription_stopped) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} has stopped. `fivefold status` says why."
      - alert: FivefoldScheduleOverdue
        expr: max(fivefold_schedule_overdue_seconds) > 30
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: An offer should have expired {{ $value | humanizeDuration }} ago. Check the game workers.
      - alert: FivefoldClockInDoubt
        expr: max(abs(fivefold_clock_step_seconds)) > 0
        labels: {severity: warning}
        annotations:
          summary: The store's clock has moved by {{ $value | humanizeDuration }}. Set it right within the hour.

  - name: fivefold-store
    rules:
      - alert: FivefoldStoreDown
        expr: max(fivefold_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No gateway reaches the store, or it has lost its data. See their logs.
      - alert: FivefoldGatewayCutOff
        expr: fivefold_store_up == 0 and on () max(fivefold_store_up) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes requests but cannot reach the store. Replace it."
      - alert: FivefoldStoreFilling
        expr: |
          max by (server) (fivefold_store_memory_bytes / (fivefold_store_memory_limit_bytes > 0))
            > 0.75
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.server }} is {{ $value | humanizePercentage }} full. New games stop at 90%."
      - alert: FivefoldStoreNearlyFull
        expr: |
          max by (server) (fivefold_store_memory_bytes / (fivefold_store_memory_limit_bytes > 0))
            > 0.9
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.server }} is nearly full, so new games are refused. Raise maxmemory."
      - alert: FivefoldStoreNotDurable
        expr: min(fivefold_store_durable) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The store could lose acknowledged moves. `fivefold status` says why.
      - alert: FivefoldRewriteFailed
        expr: max(fivefold_store_rewrite_failed) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The store cannot rewrite its append-only file, which keeps growing.
      - alert: FivefoldPlayWaitsForReplica
        expr: max(fivefold_store_replicas_missing) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Play waits for a missing replica. `fivefold status` says what to do.
      - alert: FivefoldReplicaLost
        # Summed, because a failover changes which servers are primaries.
        expr: |
          sum(max by (server) (fivefold_store_replicas))
            < max_over_time(sum(max by (server) (fivefold_store_replicas))[1d:5m])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The store has fewer replicas than it had in the last day.

  - name: fivefold-archive
    rules:
      - alert: FivefoldArchiveDown
        # The min, since one gateway alone may be cut off, or have been given no archive.
        expr: min(fivefold_archive_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A gateway cannot read the archive, so archived games get 503. Its log says why.
      - alert: FivefoldNoArchiver
        # A site whose archive is off has no archiver either, but it has archived nothing.
        expr: max(fivefold_workers{service="archiver"}) == 0 and max(fivefold_archived_games) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No archiver runs, so ended games stay in Redis. Start a ranking worker.
      - alert: FivefoldBackupOld
        # For hourly backups. A site that has never had one reports +Inf.
        expr: min(fivefold_backup_age_seconds) > 2 * 3600
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: There has been no good backup for hours. The backup's log says why.

  - name: fivefold-deliveries
    rules:
      - alert: FivefoldDeliveriesWaiting
        expr: max by (receiver) (fivefold_deliveries_waiting) > 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Messages pile up for a receiver. The console's deliveries say why.
      - alert: FivefoldDeliveriesFailed
        # Only new ones, since the list stays until somebody retries it.
        expr: max by (receiver) (delta(fivefold_deliveries_failed[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Messages for {{ $labels.receiver }} have had all their tries. Retry them in the console."
      - alert: FivefoldReceiverFailing
        expr: |
          max by (receiver) (fivefold_deliveries_failing_seconds) > 300
            or max by (receiver) (fivefold_deliveries_disabled) == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.receiver }} takes no messages. `fivefold status` says why."
      - alert: FivefoldDeliveriesPaused
        expr: max(fivefold_deliveries_paused) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Nothing has been sent since the restore. Run `fivefold webhook resume`.
      - alert: FivefoldNoDeliveryWorker
        # Without a worker nothing reaches a webhook's outbox, so nothing seems to wait there.
        # One receiver is always `mail`.
        expr: |
          max(fivefold_workers{service="delivery"}) == 0
            and (count(max by (receiver) (fivefold_deliveries_waiting)) > 1
              or max(fivefold_deliveries_waiting) > 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No delivery worker runs, so webhooks and mail are not sent.
