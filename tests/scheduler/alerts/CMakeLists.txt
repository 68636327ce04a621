blomers_tests(alerts blomers::alert_detection)
