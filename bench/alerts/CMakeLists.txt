blomers_benchmark(alerts blomers::alerts blomers::forecast)
