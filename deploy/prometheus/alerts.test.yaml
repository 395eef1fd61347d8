# promtool test rules deploy/prometheus/alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a healthy detector watching a healthy job is quiet
    interval: 30s
    input_series:
      - {series: 'laggard_lag_seconds{job="laggard"}', values: +Inf 2x60}
      - {series: 'laggard_silence_seconds{job="laggard"}', values: 1x60}
      - {series: 'laggard_workload_blind{job="laggard",workload="w"}', values: 0x10 1x4 0x45}
      - {series: 'nccl_hang{workload="w",host="n1",hang_reason="NoHangIssue"}', values: 0x60}
      - {series: 'laggard_records_total{workload="w",outcome="used"}', values: 0+1000x60}
      - {series: 'laggard_records_total{workload="w",outcome="rejected"}', values: 0+1x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: a hang that names two nodes pages once, and ends
    interval: 30s
    input_series:
      - series: laggard_incident{workload="w",job_name="llama",user="ana",partition="gpu",incident="i1",topic="hang",reason="StalledRankIssue",action="RESTART"}
        values: _x2 1x6 stale
      - {series: 'nccl_hang{workload="w",host="n1",hang_reason="StalledRankIssue"}', values: _x2 1x6 stale}
      - {series: 'nccl_hang{workload="w",host="n2",hang_reason="StalledRankIssue"}', values: _x2 1x6 stale}
      - {series: 'nccl_hang{workload="w",host="n3",hang_reason="NoHangIssue"}', values: 0x20}
      - {series: 'nccl_hang{workload="other",host="n4",hang_reason="StalledRankIssue"}', values: 1x20}
    alert_rule_test:
      - {alertname: LaggardHang, eval_time: 30s, exp_alerts: []}
      - alertname: LaggardHang
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: page, workload: w, incident: i1, job_name: llama, user: ana, partition: gpu}
            exp_annotations:
              summary: Workload w hangs
              description: "StalledRankIssue; advice: RESTART. Named: n1 n2. The evidence is in the log entries of incident i1."
      - {alertname: LaggardHang, eval_time: 7m, exp_alerts: []}

  - name: a hang that names nobody still pages, whatever the workload is called
    interval: 30s
    input_series:
      - series: laggard_incident{workload="a\"} or up{b=\"\\",incident="i1",topic="hang",reason="StalledRankIssue",action="RESTART"}
        values: 1x4
    alert_rule_test:
      - alertname: LaggardHang
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: page, workload: 'a"} or up{b="\', incident: i1}
            exp_annotations:
              summary: Workload a"} or up{b="\ hangs
              description: "StalledRankIssue; advice: RESTART. No node is named. The evidence is in the log entries of incident i1."

  - name: a straggler stays one alert through a restart of the detector and a change of advice
    interval: 30s
    input_series:
      - series: laggard_incident{instance="a",workload="w",incident="i2",topic="straggler",reason="Stragglers",action="INVESTIGATE"}
        values: 1x4 stale
      - series: laggard_incident{instance="b",workload="w",incident="i2",topic="straggler",reason="Stragglers",action="DRAIN"}
        values: _x7 1x13
      - {series: 'straggler_status{workload="w",instance_id="77"}', values: 1x20}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="LaggardStraggler"}[10m15s])
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="LaggardStraggler",alertstate="firing",incident="i2",severity="page",workload="w"}', value: 21}
    alert_rule_test:
      - alertname: LaggardStraggler
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: page, workload: w, incident: i2}
            exp_annotations:
              summary: A straggler slows workload w
              description: "Advice: DRAIN. Named: 77. The evidence is in the log entries of incident i2."

  - name: a cancelled job wakes nobody
    interval: 30s
    input_series:
      - {series: 'laggard_lag_seconds{job="laggard"}', values: 2x4}
      - series: laggard_incident{workload="w",incident="i3",topic="hang",reason="MissingCommunicatorIssue",action="INVESTIGATE"}
        values: 1x4
    promql_expr_test:
      - expr: ALERTS
        eval_time: 1m
        exp_samples:
          - {labels: 'ALERTS{alertname="LaggardJobVanished",alertstate="firing",incident="i3",severity="ticket",workload="w"}', value: 1}

  - name: a detector that stops is down, and nothing else
    interval: 30s
    input_series:
      - {series: 'laggard_lag_seconds{job="laggard"}', values: 2x4 stale}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m, exp_samples: []}
      - expr: ALERTS
        eval_time: 6m
        exp_samples:
          - {labels: 'ALERTS{alertname="LaggardDown",alertstate="firing",severity="page"}', value: 1}

  - name: a broker outage pages once, not for each workload, and ends with the outage
    interval: 30s
    input_series:
      - {series: 'laggard_lag_seconds{job="laggard"}', values: 2+30x20 2x4}
      - {series: 'laggard_workload_blind{job="laggard",workload="a"}', values: 1x20 0x4}
      - {series: 'laggard_workload_blind{job="laggard",workload="b"}', values: 1x20 0x4}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 10m
        exp_samples:
          - {labels: 'ALERTS{alertname="LaggardBlind",alertstate="firing",job="laggard",severity="page"}', value: 1}
      - {expr: ALERTS, eval_time: 11m, exp_samples: []}

  - name: a detector that keeps restarting is blind
    interval: 30s
    input_series:
      - {series: 'laggard_lag_seconds{job="laggard"}', values: 2 2 +Inf stale +Inf stale _ +Inf stale +Inf stale +Inf}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 5m
        exp_samples:
          - {labels: 'ALERTS{alertname="LaggardBlind",alertstate="firing",job="laggard",severity="page"}', value: 1}

  - name: one workload that cannot be seen, rejected telemetry and a long silence are each told of
    interval: 30s
    input_series:
      - {series: 'laggard_lag_seconds{job="laggard"}', values: 2x60}
      - {series: 'laggard_silence_seconds{job="laggard"}', values: 3000+30x60}
      - {series: 'laggard_workload_blind{job="laggard",workload="a"}', values: 1x60}
      - {series: 'laggard_records_total{workload="b",outcome="used"}', values: 0+1000x60}
      - {series: 'laggard_records_total{workload="b",outcome="rejected"}', values: 0+50x60}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 30m
        exp_samples:
          - {labels: 'ALERTS{alertname="LaggardCannotSeeWorkload",alertstate="firing",severity="page",workload="a"}', value: 1}
          - {labels: 'ALERTS{alertname="LaggardRejectsTelemetry",alertstate="firing",severity="ticket",workload="b"}', value: 1}
          - {labels: 'ALERTS{alertname="LaggardHearsNothing",alertstate="firing",job="laggard",severity="ticket"}', value: 1}
