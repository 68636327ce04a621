<?xml version="1.0" encoding="UTF-8"?>
<!-- GPUs belong to a node; licences belong to the whole pool. -->
<jobs>
  <job name="train">
    <task name="model" count="6" estimate="20m" cores="2" memory="8GiB">
      <needs resource="gpu"/>
    </task>
  </job>
  <job name="stress">
    <task name="solve" count="5" estimate="15m" cores="4">
      <needs resource="solver-licence"/>
    </task>
  </job>
</jobs>
