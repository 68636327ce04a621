# For "promtool test rules": each fault has a healthy series beside it.
rule_files: [../../../packaging/monitoring/prometheus-rules.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="blomers", instance="a"}', values: 0x120}
      - {series: 'up{job="blomers", instance="b"}', values: 1x120}
      - {series: 'up{job="other", instance="c"}', values: 0x120}
      - {series: 'blomers_scheduler_journal_writable{instance="a"}', values: 0x120}
      - {series: 'blomers_scheduler_journal_writable{instance="b"}', values: 1x120}
      - {series: 'blomers_scheduler_history_writable{instance="a"}', values: 0x120}
      - {series: 'blomers_scheduler_history_writable{instance="b"}', values: 1x120}
      - {series: 'blomers_scheduler_late_jobs{instance="a"}', values: 2x120}
      - {series: 'blomers_scheduler_late_jobs{instance="b"}', values: 0x120}
      - {series: 'blomers_scheduler_unplaced_tasks{instance="a"}', values: 3x120}
      - {series: 'blomers_scheduler_unplaced_tasks{instance="b"}', values: 0x120}
      - {series: 'blomers_alert_firing{rule="hot", severity="warning", silenced="false"}', values: 1x120}
      - {series: 'blomers_alert_firing{rule="cold", severity="warning", silenced="true"}', values: 1x120}
      - {series: 'blomers_alert_firing{rule="node-silent", severity="critical", silenced="false"}', values: 1x120}
      - {series: 'blomers_node_up{node="a"}', values: 0x120}
      - {series: 'blomers_node_up{node="b"}', values: 1x120}
      - {series: 'blomers_node_up{node="c"}', values: 0x120}
      - {series: 'blomers_node_status{node="a", status="stale"}', values: 1x120}
      - {series: 'blomers_node_status{node="c", status="drained"}', values: 1x120}
      - {series: 'blomers_storage_mount_used_ratio{mount="/full"}', values: 0.99x120}
      - {series: 'blomers_storage_mount_used_ratio{mount="/filling"}', values: 0.85x120}
      - {series: 'blomers_storage_mount_used_ratio{mount="/steady"}', values: 0.85x120}
      - {series: 'blomers_storage_mount_available_bytes{mount="/filling"}', values: 1000-1x120}
      - {series: 'blomers_storage_mount_available_bytes{mount="/steady"}', values: 1000x120}
      - {series: 'blomers_storage_mount_inodes_used_ratio{mount="/full"}', values: 0.99x120}
      - {series: 'blomers_storage_mount_inodes_used_ratio{mount="/steady"}', values: 0.5x120}
      - {series: 'blomers_system_recent_oom_kills{node="a"}', values: 1x120}
      - {series: 'blomers_system_recent_oom_kills{node="b"}', values: 0x120}
      - {series: 'blomers_system_sensor_temperature_celsius{sensor="a"}', values: 97x120}
      - {series: 'blomers_system_sensor_temperature_celsius{sensor="b"}', values: 80x120}
      - {series: 'blomers_system_sensor_critical_celsius{sensor="a"}', values: 100x120}
      - {series: 'blomers_system_sensor_critical_celsius{sensor="b"}', values: 100x120}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 100m
        exp_samples:
          - {labels: '{alertname="BlomersSchedulerDown", job="blomers", instance="a"}', value: 1}
          - {labels: '{alertname="BlomersJournalNotWritable", instance="a"}', value: 1}
          - {labels: '{alertname="BlomersHistoryNotWritable", instance="a"}', value: 1}
          - {labels: '{alertname="BlomersJobsLate", instance="a"}', value: 1}
          - {labels: '{alertname="BlomersTasksFitNowhere", instance="a"}', value: 1}
          - {labels: '{alertname="BlomersAlert", rule="hot"}', value: 1}
          - {labels: '{alertname="BlomersNodeDown", node="a"}', value: 1}
          - {labels: '{alertname="BlomersFileSystemFull", mount="/full"}', value: 1}
          - {labels: '{alertname="BlomersFileSystemFillingUp", mount="/filling"}', value: 1}
          - {labels: '{alertname="BlomersInodesFull", mount="/full"}', value: 1}
          - {labels: '{alertname="BlomersOutOfMemory", node="a"}', value: 1}
          - {labels: '{alertname="BlomersSensorTooHot", sensor="a"}', value: 1}
