# Each alert is quiet at first, and then fires for the faulty series alone.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="idlewell",instance="a"}', values: 1 0x15}
    alert_rule_test:
      - {alertname: IdlewellAbsent, eval_time: 0m}
      - alertname: IdlewellAbsent
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "No Idlewell process answers."}

  - interval: 1m
    input_series:
      - {series: 'up{job="idlewell",instance="a"}', values: 0x15}
      - {series: 'up{job="idlewell",instance="b"}', values: 1x8 0 1x6}
    alert_rule_test:
      - {alertname: IdlewellProcessDown, eval_time: 0m}
      - alertname: IdlewellProcessDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {job: idlewell, instance: a, severity: ticket}
            exp_annotations: {summary: "a does not answer."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_ready{instance="a"}', values: 0x15}
      - {series: 'idlewell_ready{instance="b"}', values: 1x9 0 1x5}
    alert_rule_test:
      - {alertname: IdlewellNotReady, eval_time: 0m}
      - alertname: IdlewellNotReady
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: a, severity: page}
            exp_annotations: {summary: "a is not ready, and its /readyz says why."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_partitions_owned{game="g",role="timers",instance="a"}', values: 32x15}
      - {series: 'idlewell_partitions_owned{game="g",role="worker",instance="a"}', values: 32x15}
      - {series: 'idlewell_partitions_owned{game="g",role="worker",instance="b"}', values: 32x15}
    alert_rule_test:
      - {alertname: IdlewellPartitionsUnowned, eval_time: 0m}
      - alertname: IdlewellPartitionsUnowned
        eval_time: 9m
        exp_alerts:
          - exp_labels: {game: g, role: timers, severity: page}
            exp_annotations: {summary: "Some partitions of g have no owner in the timers role."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_requests_total{game="g",outcome="ok"}', values: 0+95x15}
      - {series: 'idlewell_requests_total{game="g",outcome="unavailable"}', values: 0+5x15}
      - {series: 'idlewell_requests_total{game="well",outcome="cannot_afford"}', values: 0+1000x15}
      - {series: 'idlewell_requests_total{game="well",outcome="unavailable"}', values: 0+1x15}
    alert_rule_test:
      - {alertname: IdlewellRequestsFailing, eval_time: 0m}
      - alertname: IdlewellRequestsFailing
        eval_time: 9m
        exp_alerts:
          - exp_labels: {game: g, severity: page}
            exp_annotations: {summary: "Over 1% of the requests to g are answered unavailable."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_request_duration_seconds_bucket{game="g",le="0.256"}', values: 0+50x15}
      - {series: 'idlewell_request_duration_seconds_bucket{game="g",le="1.024"}', values: 0+100x15}
      - {series: 'idlewell_request_duration_seconds_bucket{game="g",le="+Inf"}', values: 0+100x15}
      - {series: 'idlewell_request_duration_seconds_bucket{game="well",le="0.256"}', values: 0+100x15}
      - {series: 'idlewell_request_duration_seconds_bucket{game="well",le="1.024"}', values: 0+100x15}
      - {series: 'idlewell_request_duration_seconds_bucket{game="well",le="+Inf"}', values: 0+100x15}
    alert_rule_test:
      - {alertname: IdlewellRequestsSlow, eval_time: 0m}
      - alertname: IdlewellRequestsSlow
        eval_time: 9m
        exp_alerts:
          - exp_labels: {game: g, severity: ticket}
            exp_annotations: {summary: "Over 1% of the requests to g take more than 0.5 s."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_timer_lateness_seconds_bucket{game="g",le="1.024"}', values: 0+50x15}
      - {series: 'idlewell_timer_lateness_seconds_bucket{game="g",le="4.096"}', values: 0+100x15}
      - {series: 'idlewell_timer_lateness_seconds_bucket{game="g",le="+Inf"}', values: 0+100x15}
      - {series: 'idlewell_timer_lateness_seconds_bucket{game="well",le="1.024"}', values: 0+100x15}
      - {series: 'idlewell_timer_lateness_seconds_bucket{game="well",le="4.096"}', values: 0+100x15}
      - {series: 'idlewell_timer_lateness_seconds_bucket{game="well",le="+Inf"}', values: 0+100x15}
    alert_rule_test:
      - {alertname: IdlewellTimersLate, eval_time: 0m}
      - alertname: IdlewellTimersLate
        eval_time: 9m
        exp_alerts:
          - exp_labels: {game: g, severity: ticket}
            exp_annotations: {summary: "Over 1% of the timers of g are more than 2 s late."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_requests_total{game="g"}', values: 0+100x15}
      - {series: 'idlewell_conflicts_total{game="g"}', values: 0+10x15}
      - {series: 'idlewell_requests_total{game="well"}', values: 0+100x15}
      - {series: 'idlewell_conflicts_total{game="well"}', values: 0+1x15}
    alert_rule_test:
      - {alertname: IdlewellConflicts, eval_time: 0m}
      - alertname: IdlewellConflicts
        eval_time: 9m
        exp_alerts:
          - exp_labels: {game: g, severity: ticket}
            exp_annotations: {summary: "Workers of g keep writing to the same players."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_callback_failures_total{game="g",kind="k"}', values: 0+1x15}
      - {series: 'idlewell_callback_failures_total{game="well",kind="k"}', values: 0x8 1x7}
    alert_rule_test:
      - {alertname: IdlewellCallbacksFailing, eval_time: 0m}
      - alertname: IdlewellCallbacksFailing
        eval_time: 9m
        exp_alerts:
          - exp_labels: {game: g, kind: k, severity: ticket}
            exp_annotations: {summary: "Timer callbacks of g keep failing."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_lost_messages{game="a",copies="all"}', values: 0 3x15}
      - {series: 'idlewell_lost_messages{game="a",copies="one"}', values: 0x16}
      - {series: 'idlewell_lost_messages{game="b",copies="all"}', values: 0x16}
      - {series: 'idlewell_lost_messages{game="b",copies="one"}', values: 0 2x15}
    alert_rule_test:
      - {alertname: IdlewellRecordsLost, eval_time: 0m}
      - {alertname: IdlewellReplicaDamaged, eval_time: 0m}
      - alertname: IdlewellRecordsLost
        eval_time: 1m
        exp_alerts:
          - exp_labels: {game: a, severity: page}
            exp_annotations: {summary: "The log of a has lost at least 3 of its messages. idlewell status says whose."}
      - alertname: IdlewellReplicaDamaged
        eval_time: 1m
        exp_alerts:
          - exp_labels: {game: b, severity: ticket}
            exp_annotations: {summary: "A replica of b has lost at least 2 of its messages. idlewell status says which."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_storage_used_ratio{game="a"}', values: 0.5 0.85x15}
      - {series: 'idlewell_storage_used_ratio{game="b"}', values: 0.75x16}
    alert_rule_test:
      - {alertname: IdlewellStorageFilling, eval_time: 0m}
      - alertname: IdlewellStorageFilling
        eval_time: 9m
        exp_alerts:
          - exp_labels: {game: a, severity: ticket}
            exp_annotations: {summary: "a has taken over 80% of a limit on its storage."}

  - interval: 1m
    input_series:
      - {series: 'idlewell_archive_failing{game="a"}', values: 1x70}
      - {series: 'idlewell_archive_failing{game="b"}', values: 1x30 0x40}
    alert_rule_test:
      - {alertname: IdlewellArchiveFailing, eval_time: 30m}
      - alertname: IdlewellArchiveFailing
        eval_time: 65m
        exp_alerts:
          - exp_labels: {game: a, severity: ticket}
            exp_annotations: {summary: "a is not being archived, so its log grows. The process's log says why."}
