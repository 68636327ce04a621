blomers_tests(prediction
  blomers::agent_forecasts blomers::forecast_cases blomers::prediction_db blomers::nodes blomers::queue_state)
