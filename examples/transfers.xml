<?xml version="1.0" encoding="UTF-8"?>
<!-- Data takes time to move between locations, so the plan runs each task near its large inputs. -->
<jobs>
  <job name="survey">
    <task name="record" estimate="5m" output="20GiB">
      <needs site="girona"/>
    </task>
    <task name="filter" after="record" count="4" estimate="10m" output="500MiB"/>
    <task name="publish" after="filter" estimate="2m">
      <needs site="lyon"/>
      <input from="record" size="10MiB"/>
    </task>
  </job>
</jobs>
