<?xml version="1.0" encoding="UTF-8"?>
<!-- One task that holds three nodes at once, and some whose cores the planner chooses. -->
<jobs>
  <job name="weather">
    <task name="mesh" estimate="30m" cores="2-16" serial="10%"/>
    <task name="simulate" after="mesh" estimate="1h" nodes="3" cores="8" memory="16GiB">
      <needs software="openmpi"/>
    </task>
    <task name="plot" after="simulate" count="3" estimate="12m" cores="1-8" serial="25%"/>
  </job>
</jobs>
