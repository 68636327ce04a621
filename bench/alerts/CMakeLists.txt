blomers_benchmark(alerts blomers::alert_detection blomers::forecast)
