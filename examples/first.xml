<?xml version="1.0" encoding="UTF-8"?>
<!-- A small job that fits any machine: blomers submit examples/first.xml -->
<jobs>
  <job name="first">
    <task name="greet" estimate="1s">
      <command>echo "Hello from $(uname -n)"</command>
    </task>
    <task name="work" after="greet" count="4" estimate="2s">
      <command>sleep 2 &amp;&amp; echo "Part $BLOMERS_INDEX is done"</command>
    </task>
    <task name="finish" after="work" estimate="1s">
      <command>echo "All four parts are done"</command>
    </task>
  </job>
</jobs>
