blomers_tests(forecast blomers::forecast_cases blomers::pool blomers::queue blomers::foresight_db blomers::agent_forecasts)
