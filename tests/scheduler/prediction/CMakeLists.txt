blomers_tests(prediction
  blomers::queue_state blomers::agent_forecasts blomers::estimates blomers::forecast_cases blomers::nodes blomers::prediction_db)
