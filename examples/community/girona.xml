<?xml version="1.0" encoding="UTF-8"?>
<!-- What Girona's administrator adds to the measures of its node. -->
<pool>
  <node name="girona-1">
    <resource name="gpu" amount="2"/>
  </node>
</pool>
