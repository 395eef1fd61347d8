groups:
  - name: laggard
    rules:
      # Only the incident and whose job it is are labels, so an incident pages once however many nodes it names and
      # however its advice changes. Looking back two minutes carries it over a restart of the detector.
      - alert: LaggardHang
        expr: >-
          max by (workload, incident, job_name, user, partition)
          (max_over_time(laggard_incident{topic="hang", reason!="MissingCommunicatorIssue"}[2m]))
        labels:
          severity: page
        annotations:
          summary: Workload {{ $labels.workload }} hangs
          description: >-
            {{ with printf "laggard_incident{incident=%q}" $labels.incident | query -}}
            {{ . | first | label "reason" }}; advice: {{ . | first | label "action" }}. {{ end -}}
            {{ with printf "topk(10, nccl_hang{workload=%q} == 1)" $labels.workload | query -}}
            Named:{{ range . | sortByLabel "host" }} {{ or .Labels.host .Labels.instance_id }}{{ end }}.
            {{- else }}No node is named.{{ end }}
            The evidence is in the log entries of incident {{ $labels.incident }}.

      - alert: LaggardStraggler
        expr: max by (workload, incident, job_name, user, partition) (max_over_time(laggard_incident{topic="straggler"}[2m]))
        labels:
          severity: page
        annotations:
          summary: A straggler slows workload {{ $labels.workload }}
          description: >-
            {{ with printf "laggard_incident{incident=%q}" $labels.incident | query -}}
            Advice: {{ . | first | label "action" }}. {{ end -}}
            {{ with printf "topk(10, straggler_status{workload=%q} == 1)" $labels.workload | query -}}
            Named:{{ range . | sortByLabel "host" }} {{ or .Labels.host .Labels.instance_id }}{{ end }}.
            {{- else }}No node is named.{{ end }}
            The evidence is in the log entries of incident {{ $labels.incident }}.

      # A cancellation that the scheduler does not report does this too, and no GPU is left waiting, so it does not page.
      - alert: LaggardJobVanished
        expr: max by (workload, incident, job_name, user, partition) (max_over_time(laggard_incident{reason="MissingCommunicatorIssue"}[2m]))
        labels:
          severity: ticket
        annotations:
          summary: Workload {{ $labels.workload }} vanished or aborted
          description: It was killed, or all its ranks aborted. Ask the scheduler; no node is blamed.

      # Not `up == 0`: on a cluster only one TaskManager serves the metrics. With several detectors, give each its own
      # copy of this rule, with its job label.
      - alert: LaggardDown
        expr: absent_over_time(laggard_lag_seconds[2m])
        for: 1m
        labels:
          severity: page
        annotations:
          summary: Laggard is down, so no hang or straggler is being found
          description: No metrics for three minutes. Check the Flink job and its prometheus sink.

      # The lag is infinite from a start until something is judged, so a job that keeps restarting fires this too.
      - alert: LaggardBlind
        expr: min by (job) (min_over_time(laggard_lag_seconds[2m])) > 60
        for: 1m
        labels:
          severity: page
        annotations:
          summary: Laggard runs but is not judging recent telemetry
          description: Its clock is over a minute behind. Check the broker, the job's backlog and its restarts.

      # When the whole detector is behind, LaggardBlind has said so once.
      - alert: LaggardCannotSeeWorkload
        expr: max by (workload, job_name, user, partition) (laggard_workload_blind == 1 unless on (job) laggard_lag_seconds > 60)
        for: 5m
        labels:
          severity: page
        annotations:
          summary: Laggard cannot see workload {{ $labels.workload }}
          description: A hang there would go unnoticed. Its telemetryHealth entries say why, and how to fix it.

      - alert: LaggardRejectsTelemetry
        expr: >-
          sum by (workload) (rate(laggard_records_total{outcome="rejected"}[10m]))
          / sum by (workload) (rate(laggard_records_total[10m])) > 0.01
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: Over 1% of the telemetry of workload {{ $labels.workload }} is rejected
          description: The dead letters give the place and cause of each.

      # An idle cluster looks the same, so this does not page.
      - alert: LaggardHearsNothing
        expr: min by (job) (laggard_silence_seconds) > 3600
        labels:
          severity: ticket
        annotations:
          summary: Laggard has had no telemetry for an hour
          description: If jobs are running, check their agents.
