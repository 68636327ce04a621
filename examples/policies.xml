<?xml version="1.0" encoding="UTF-8"?>
<!-- Three users compete. Compare the policies fewest-late, shortest-wait and packing. -->
<jobs>
  <job name="archive" user="library" priority="-1">
    <task name="compress" count="24" estimate="20m" cores="4"/>
  </job>
  <job name="preview" user="design" deadline="+20m">
    <task name="shot" count="8" estimate="8m" cores="4"/>
  </job>
  <job name="report" user="accounts" priority="3" deadline="+45m">
    <task name="query" count="4" estimate="10m" cores="2"/>
    <task name="print" after="query" estimate="5m"/>
  </job>
</jobs>
