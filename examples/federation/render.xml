<?xml version="1.0" encoding="UTF-8"?>
<!-- It needs a GPU, which of the three sites only Girona has. -->
<jobs>
  <job name="render">
    <task name="frame" count="2" estimate="1s">
      <needs resource="gpu"/>
      <command>sleep 1; echo "Frame $BLOMERS_INDEX was rendered on $BLOMERS_NODE, at $BLOMERS_SITE"</command>
    </task>
  </job>
</jobs>
