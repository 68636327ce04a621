<?xml version="1.0" encoding="UTF-8"?>
<!-- A sweep over two parameters, a loop that ends when its check succeeds, and a task for failures. -->
<jobs>
  <job name="tune">
    <task name="trial" estimate="1s" retries="2">
      <sweep name="RATE" range="0.1..0.3:0.1"/>
      <sweep name="METHOD" values="plain damped"/>
      <command>echo "Trying $METHOD at $RATE"</command>
    </task>
    <loop max="5" until="check">
      <task name="refine" after="trial" estimate="1s">
        <command>echo "Round $BLOMERS_ROUND"</command>
      </task>
      <task name="check" after="refine" estimate="1s">
        <command>test "$BLOMERS_ROUND" -ge 2</command>
      </task>
    </loop>
    <task name="warn" after-failure="trial" estimate="1s">
      <command>echo "A trial failed"</command>
    </task>
  </job>
</jobs>
