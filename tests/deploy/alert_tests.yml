# promtool test rules tests/deploy/alert_tests.yml
# Each check lists all the alerts that fire at that time. Samples are a minute apart.
rule_files: [../../deploy/prometheus/alerts.yml]

tests:
  - name: a site at work, with a short restart, raises nothing
    interval: 1m
    input_series:
      - &gateway {series: 'up{job="fivefold-gateway",instance="a"}', values: 1x40}
      - {series: 'up{job="fivefold-gateway",instance="b"}', values: 1 0 0 1x37}
      - {series: 'fivefold_workers{service="game"}', values: 2x40}
      - {series: 'fivefold_workers{service="ranking"}', values: 1 0 0 1x37}
      - {series: 'fivefold_workers{service="archiver"}', values: 1 0 0 1x37}
      - {series: 'fivefold_archived_games', values: 0+100x40}
      - {series: 'fivefold_archive_up', values: 1 0 0 0 1x36}
      - {series: 'process_cpu_seconds_total{job="fivefold-gateway",instance="a"}', values: 0+30x40}
      - {series: 'fivefold_gateway_commands_total{outcome="ok"}', values: 0+1000x40}
      - {series: 'fivefold_gateway_commands_total{outcome="not_your_turn"}', values: 0+500x40}
      - {series: 'fivefold_gateway_commands_total{outcome="unavailable"}', values: 0 0 20x38}
      - {series: 'fivefold_gateway_command_seconds_bucket{le="0.5"}', values: 0+999x40}
      - {series: 'fivefold_gateway_command_seconds_bucket{le="1.0"}', values: 0+1000x40}
      - {series: 'fivefold_gateway_command_seconds_bucket{le="+Inf"}', values: 0+1000x40}
      - {series: 'fivefold_queue_depth{job="fivefold-gateway",instance="a",partition="0"}', values: 600x40}
      - {series: 'fivefold_queue_depth{job="fivefold-gateway",instance="b",partition="0"}', values: 600x40}
      - {series: 'fivefold_projection_lag{partition="0"}', values: 3x40}
      - {series: 'fivefold_dead_letters{partition="0"}', values: 0x40}
      - {series: 'fivefold_subscription_stopped{name="boards"}', values: 0 0 0 1 1 0x35}
      - {series: 'fivefold_schedule_overdue_seconds', values: 0 20 80 140 0.4x36}
      - {series: 'fivefold_store_up', values: 1x40}
      - {series: 'fivefold_store_durable', values: 1x40}
      - {series: 'fivefold_store_memory_bytes{server="limited"}', values: 70x40}
      - {series: 'fivefold_store_memory_limit_bytes{server="limited"}', values: 100x40}
      - {series: 'fivefold_store_memory_bytes{server="unlimited"}', values: 70x40}
      - {series: 'fivefold_store_memory_limit_bytes{server="unlimited"}', values: 0x40}
      - {series: 'fivefold_store_replicas{server="limited"}', values: 1x40}
    promql_expr_test:
      - expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 4m
        exp_samples: []
      - {expr: *firing, eval_time: 7m, exp_samples: []}
      - {expr: *firing, eval_time: 40m, exp_samples: []}

  - name: the gateways stop answering
    interval: 1m
    input_series:
      - {series: 'up{job="fivefold-gateway",instance="a"}', values: 1 0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="FivefoldNoGateway"}', value: 1}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldNoGateway"}', value: 1}
          - {labels: '{alertname="FivefoldProcessDown"}', value: 1}

  - name: the gateways vanish from discovery
    interval: 1m
    input_series:
      - {series: 'up{job="fivefold-gateway",instance="a"}', values: 1 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="FivefoldNoGateway"}', value: 1}

  - name: the workers are gone
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_workers{service="game"}', values: 1 0x10}
      - {series: 'fivefold_workers{service="ranking"}', values: 1 0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="FivefoldNoGameWorker"}', value: 1}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldNoGameWorker"}', value: 1}
          - {labels: '{alertname="FivefoldNoRankingWorker"}', value: 1}

  - name: a process fills its core
    interval: 1m
    input_series:
      - *gateway
      - {series: 'process_cpu_seconds_total{job="fivefold-gateway",instance="a"}', values: 0+55x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 21m
        exp_samples:
          - {labels: '{alertname="FivefoldProcessBusy"}', value: 1}

  - name: commands fail
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_gateway_commands_total{outcome="ok"}', values: 0+970x40}
      - {series: 'fivefold_gateway_commands_total{outcome="unavailable"}', values: 0+15x40}
      - {series: 'fivefold_gateway_commands_total{outcome="outcome_unknown"}', values: 0+15x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldCommandsFailing"}', value: 1}

  - name: commands are slow
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_gateway_command_seconds_bucket{le="0.5"}', values: 0+98x40}
      - {series: 'fivefold_gateway_command_seconds_bucket{le="1.0"}', values: 0+100x40}
      - {series: 'fivefold_gateway_command_seconds_bucket{le="+Inf"}', values: 0+100x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="FivefoldCommandsSlow"}', value: 1}

  - name: a partition falls behind
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_queue_depth{partition="0"}', values: 0 1001x10}
      - {series: 'fivefold_projection_lag{partition="0"}', values: 0 1001x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="FivefoldQueueLong"}', value: 1}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldQueueLong"}', value: 1}
          - {labels: '{alertname="FivefoldBoardsBehind"}', value: 1}

  - name: the rater falls behind, while the boards lag a little in each partition
    interval: 1m
    input_series:
      - {series: 'up{job="fivefold-gateway",instance="a"}', values: 1x30}
      - {series: 'fivefold_subscription_lag{name="rater"}', values: 0 1001x29}
      - {series: 'fivefold_subscription_lag{name="boards"}', values: 1600x30}
      - {series: 'fivefold_projection_lag{partition="0"}', values: 200x8 1001 200x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="FivefoldSubscriptionBehind"}', value: 1}

  - name: a command is buried
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_dead_letters{partition="0"}', values: 0 1 0}
    promql_expr_test:
      - {expr: *firing, eval_time: 0m, exp_samples: []}
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="FivefoldDeadLetters"}', value: 1}
      - {expr: *firing, eval_time: 2m, exp_samples: []}

  - name: a failover loses projected games
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_projection_lag{partition="0"}', values: 0 -2x10}
      - {series: 'fivefold_projection_lag{partition="1"}', values: 5x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldBoardsAhead"}', value: 1}

  - name: one gateway loses the store, and then all do
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_store_up{job="fivefold-gateway",instance="a"}', values: 1 0x10}
      - {series: 'fivefold_store_up{job="fivefold-gateway",instance="b"}', values: 1x4 0x6}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="FivefoldGatewayCutOff"}', value: 1}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldStoreDown"}', value: 1}

  - name: a projection meets an unknown entry, until its worker is upgraded
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_subscription_stopped{name="inbox",instance="a"}', values: 0 1x5 0x5}
      - {series: 'fivefold_subscription_stopped{name="inbox",instance="b"}', values: 0 1x5 0x5}
      - {series: 'fivefold_subscription_stopped{name="duels",instance="a"}', values: 0x12}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="FivefoldSubscriptionStopped"}', value: 1}
      - {expr: *firing, eval_time: 7m, exp_samples: []}

  - name: offers no longer expire
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_schedule_overdue_seconds', values: 0+60x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="FivefoldScheduleOverdue"}', value: 1}

  - name: the clock is set back, and comes back
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_clock_step_seconds', values: 0 -7200x2 0x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="FivefoldClockInDoubt"}', value: 1}
      - {expr: *firing, eval_time: 5m, exp_samples: []}

  - name: the store fills
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_store_memory_bytes{server="one"}', values: 76x20 91x10}
      - {series: 'fivefold_store_memory_limit_bytes{server="one"}', values: 100x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 21m
        exp_samples:
          - {labels: '{alertname="FivefoldStoreFilling"}', value: 1}
      - expr: *firing
        eval_time: 22m
        exp_samples:
          - {labels: '{alertname="FivefoldStoreFilling"}', value: 1}
          - {labels: '{alertname="FivefoldStoreNearlyFull"}', value: 1}

  - name: the store is made less durable
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_store_durable', values: 1 0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldStoreNotDurable"}', value: 1}

  - name: a rewrite fails, and none succeeds after it
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_store_rewrite_failed{server="local"}', values: 0 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="FivefoldRewriteFailed"}', value: 1}

  - name: the only replica dies
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_store_replicas_missing{server="a"}', values: 0 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="FivefoldPlayWaitsForReplica"}', value: 1}

  - name: a replica takes over, and is not replaced
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_store_replicas{server="old"}', values: 1x5 stale}
      - {series: 'fivefold_store_replicas{server="new"}', values: _x6 0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="FivefoldReplicaLost"}', value: 1}

  - name: a site whose archive is off raises nothing
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_workers{service="game"}', values: 1x40}
      - {series: 'fivefold_workers{service="ranking"}', values: 1x40}
      - {series: 'fivefold_workers{service="archiver"}', values: 0x40}
      - {series: 'fivefold_subscription_stopped{name="archiver"}', values: 0x40}
      - {series: 'fivefold_archived_games', values: 0x40}
      - {series: 'fivefold_archive_waiting', values: 0+1000x40}
      - {series: 'fivefold_archive_up', values: 1x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 40m, exp_samples: []}

  - name: one gateway cannot read the archive, for a while
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_archive_up{instance="a"}', values: 1 0x7 1x5}
      - {series: 'fivefold_archive_up{instance="b"}', values: 1x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldArchiveDown"}', value: 1}
      - {expr: *firing, eval_time: 9m, exp_samples: []}

  - name: the archive can be read, but takes no writes
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_archive_up', values: 1x10}
      - {series: 'fivefold_subscription_stopped{name="archiver"}', values: 0 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
    alert_rule_test:
      - alertname: FivefoldSubscriptionStopped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {name: archiver, severity: critical}
            exp_annotations: {summary: "archiver has stopped. `fivefold status` says why."}

  - name: the archive has games, but no archiver
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_workers{service="archiver"}', values: 1 0x20}
      - {series: 'fivefold_archived_games', values: 7x21}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="FivefoldNoArchiver"}', value: 1}

  - name: a receiver takes nothing
    interval: 1m
    input_series:
      - {series: 'up{job="fivefold-gateway"}', values: 1x40}
      - {series: 'fivefold_deliveries_waiting{receiver="mail"}', values: 0 500x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - expr: *firing
        eval_time: 31m
        exp_samples:
          - {labels: '{alertname="FivefoldDeliveriesWaiting"}', value: 1}

  - name: a message has had all its tries
    interval: 1m
    input_series:
      - {series: 'up{job="fivefold-gateway"}', values: 1x80}
      - {series: 'fivefold_deliveries_failed{receiver="mail"}', values: 3x5 4x75}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldDeliveriesFailed"}', value: 1}
      - {expr: *firing, eval_time: 70m, exp_samples: []}

  - name: a receiver fails every try
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_deliveries_failing_seconds{receiver="wh_1"}', values: 0+60x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="FivefoldReceiverFailing"}', value: 1}

  - name: a receiver answers 410
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_deliveries_disabled{receiver="wh_1"}', values: 0 0 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="FivefoldReceiverFailing"}', value: 1}

  - name: nobody resumes deliveries after a restore
    interval: 1m
    input_series:
      - *gateway
      - {series: 'fivefold_deliveries_paused{receiver="mail"}', values: 0 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="FivefoldDeliveriesPaused"}', value: 1}

  - name: a site with no delivery worker gets a webhook, and later has mail in its place
    interval: 1m
    input_series:
      - {series: 'up{job="fivefold-gateway"}', values: 1x50}
      - {series: 'fivefold_workers{service="delivery"}', values: 0x50}
      - {series: 'fivefold_deliveries_waiting{receiver="mail"}', values: 0x29 1x20}
      - {series: 'fivefold_deliveries_waiting{receiver="wh_1"}', values: _x10 0x9 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 15m
        exp_samples: &no-delivery-worker
          - {labels: '{alertname="FivefoldNoDeliveryWorker"}', value: 1}
      - {expr: *firing, eval_time: 29m, exp_samples: []}
      - {expr: *firing, eval_time: 35m, exp_samples: *no-delivery-worker}

  - name: a site has no backup at first, then hourly ones, and then they stop
    interval: 1m
    input_series:
      - {series: 'up{job="fivefold-gateway"}', values: 1x320}
      - {series: 'fivefold_backup_age_seconds', values: Inf+0x69 0+60x59 0+60x190}
    promql_expr_test:
      - {expr: *firing, eval_time: 59m, exp_samples: []}
      - expr: *firing
        eval_time: 60m
        exp_samples: &backup-old
          - {labels: '{alertname="FivefoldBackupOld"}', value: 1}
      - {expr: *firing, eval_time: 129m, exp_samples: []}
      - {expr: *firing, eval_time: 310m, exp_samples: []}
      - {expr: *firing, eval_time: 311m, exp_samples: *backup-old}
