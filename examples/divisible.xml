<?xml version="1.0" encoding="UTF-8"?>
<!-- Work that can be cut anywhere: large chunks first, then small ones, so that all nodes finish together. -->
<jobs>
  <job name="search">
    <task name="scan" estimate="20h" cores="2">
      <divide units="100000" rule="factoring" chunk="250" overhead="5s"/>
    </task>
    <task name="merge" after="scan" estimate="1m"/>
  </job>
</jobs>
