groups:
  - name: idlewell
    rules:
      - alert: IdlewellAbsent
        expr: absent(up{job="idlewell"} == 1)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "No Idlewell process answers."

      - alert: IdlewellProcessDown
        expr: up{job="idlewell"} == 0
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      # An election lasts seconds. A minute means a lost quorum, a full store or a wrong clock.
      - alert: IdlewellNotReady
        expr: idlewell_ready == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} is not ready, and its /readyz says why."

      - alert: IdlewellRecordsLost
        expr: max by (game) (idlewell_lost_messages{copies="all"}) > 0
        labels: {severity: page}
        annotations:
          summary: "The log of {{ $labels.game }} has lost at least {{ $value }} of its messages. idlewell status says whose."

      # The other copies still have the messages, so nobody is hurt yet.
      - alert: IdlewellReplicaDamaged
        expr: max by (game) (idlewell_lost_messages{copies="one"}) > 0
        labels: {severity: ticket}
        annotations:
          summary: "A replica of {{ $labels.game }} has lost at least {{ $value }} of its messages. idlewell status says which."

      - alert: IdlewellStorageFilling
        expr: max by (game) (idlewell_storage_used_ratio) > 0.8
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.game }} has taken over 80% of a limit on its storage."

      - alert: IdlewellArchiveFailing
        expr: min by (game) (idlewell_archive_failing) > 0
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.game }} is not being archived, so its log grows. The process's log says why."

      # A game that `idlewell serve` created has 64 partitions.
      - alert: IdlewellPartitionsUnowned
        expr: sum by (game, role) (idlewell_partitions_owned) < 64
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Some partitions of {{ $labels.game }} have no owner in the {{ $labels.role }} role."

      # A refusal such as cannot_afford is the game at work, and does not count.
      - alert: IdlewellRequestsFailing
        expr: sum by (game) (rate(idlewell_requests_total{outcome="unavailable"}[5m])) / sum by (game) (rate(idlewell_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Over 1% of the requests to {{ $labels.game }} are answered unavailable."

      - alert: IdlewellRequestsSlow
        expr: histogram_quantile(0.99, sum by (game, le) (rate(idlewell_request_duration_seconds_bucket[5m]))) > 0.5
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Over 1% of the requests to {{ $labels.game }} take more than 0.5 s."

      - alert: IdlewellTimersLate
        expr: histogram_quantile(0.99, sum by (game, le) (rate(idlewell_timer_lateness_seconds_bucket[5m]))) > 2
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Over 1% of the timers of {{ $labels.game }} are more than 2 s late."

      # A handover causes a few. Many mean that the workers disagree about who owns what.
      - alert: IdlewellConflicts
        expr: sum by (game) (rate(idlewell_conflicts_total[5m])) / sum by (game) (rate(idlewell_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Workers of {{ $labels.game }} keep writing to the same players."

      - alert: IdlewellCallbacksFailing
        expr: sum by (game, kind) (rate(idlewell_callback_failures_total[2m])) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Timer callbacks of {{ $labels.game }} keep failing."
