<?xml version="1.0" encoding="UTF-8"?>
<!-- Girona's pool file, which adds what the agent cannot measure. -->
<pool>
  <node name="girona-1">
    <resource name="gpu" amount="2"/>
  </node>
</pool>
