# Alerting rules for Prometheus. They expect the scheduler, and any standby, as targets of a scrape job called "blomers".
groups:
  - name: blomers-scheduler
    rules:
      - alert: BlomersSchedulerDown
        expr: up{job="blomers"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The scheduler at {{ $labels.instance }} does not answer"
      - alert: BlomersJournalNotWritable
        expr: blomers_scheduler_journal_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The scheduler cannot write to its disk, and refuses all changes"
      - alert: BlomersHistoryNotWritable
        expr: blomers_scheduler_history_writable == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The scheduler cannot write its copy of the nodes' histories"
      - alert: BlomersJobsLate
        expr: blomers_scheduler_late_jobs > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Jobs that are expected to miss their deadline: {{ $value }}"
      - alert: BlomersTasksFitNowhere
        expr: blomers_scheduler_unplaced_tasks > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Tasks that fit on no node: {{ $value }}"
      # The scheduler's own alerts, with their severity, but for those that other rules here cover.
      - alert: BlomersAlert
        expr: max without (silenced) (blomers_alert_firing{silenced="false", rule!~"node-silent|disk-full|disk-filling|inodes-full|deadline-at-risk"})
        annotations:
          summary: "{{ $labels.subject }} violates the rule {{ $labels.rule }}"
  - name: blomers-nodes
    rules:
      - alert: BlomersNodeDown
        expr: blomers_node_up == 0 unless ignoring (status) blomers_node_status{status="drained"}
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} is down"
      - alert: BlomersFileSystemFull
        expr: blomers_storage_mount_used_ratio > 0.95
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.mount }} on {{ $labels.node }} is {{ $value | humanizePercentage }} full"
      - alert: BlomersFileSystemFillingUp
        expr: blomers_storage_mount_used_ratio > 0.8 and predict_linear(blomers_storage_mount_available_bytes[3h], 86400) < 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.mount }} on {{ $labels.node }} will be full within a day"
      - alert: BlomersInodesFull
        expr: blomers_storage_mount_inodes_used_ratio > 0.95
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.mount }} on {{ $labels.node }} has used {{ $value | humanizePercentage }} of its inodes"
      - alert: BlomersOutOfMemory
        expr: blomers_system_recent_oom_kills > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has killed processes for lack of memory"
      - alert: BlomersSensorTooHot
        expr: blomers_system_sensor_temperature_celsius > blomers_system_sensor_critical_celsius - 5
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.sensor }} on {{ $labels.node }} is at {{ $value }} °C"
