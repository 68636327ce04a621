<?xml version="1.0" encoding="UTF-8"?>
<!-- One job fits nowhere and one is late, on purpose: ask blomers explain about each. -->
<jobs>
  <job name="huge">
    <task name="bake" estimate="1h" cores="8" memory="128GiB">
      <needs software="blender" version=">=4"/>
    </task>
    <task name="pack" after="bake" estimate="5m"/>
  </job>
  <job name="rushed" deadline="+15m">
    <task name="train" count="4" estimate="20m">
      <needs resource="gpu"/>
    </task>
  </job>
</jobs>
