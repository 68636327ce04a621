blomers_tests(prediction
  blomers::agent_forecasts blomers::forecast_cases blomers::foresight_db blomers::nodes blomers::queue_state)
