<?xml version="1.0" encoding="UTF-8"?>
<!-- Five mixed machines at two locations. Every example job file can be planned onto them. -->
<pool>
  <node name="server" site="lyon" cores="16" memory="64GiB" disk="2TiB" speed="2">
    <software name="blender" version="3.6.2"/>
    <software name="ffmpeg" version="5.1"/>
    <software name="openmpi" version="4.1.4"/>
    <resource name="gpu" amount="2"/>
  </node>
  <node name="rack1" site="lyon" cores="8" memory="32GiB" disk="500GiB" speed="1.5">
    <software name="blender" version="3.4.1"/>
    <software name="ffmpeg" version="5.1"/>
    <software name="openmpi" version="4.1.4"/>
  </node>
  <node name="rack2" site="lyon" cores="8" memory="32GiB" disk="500GiB" speed="1.5">
    <software name="blender" version="3.4.1"/>
    <software name="openmpi" version="4.1.4"/>
  </node>
  <node name="old" site="girona" cores="4" memory="8GiB" disk="200GiB">
    <software name="blender" version="2.93"/>
  </node>
  <node name="desk" site="girona" cores="12" memory="32GiB" disk="1TiB" speed="2.5">
    <software name="blender" version="3.6.2"/>
    <resource name="gpu" amount="1"/>
    <owner users="design" hours="mon-fri 19:00-07:00; sat,sun" share="75%"/>
  </node>

  <resource name="solver-licence" amount="2"/>
  <network within="10Gbit/s" between="200Mbit/s"/>
  <user name="design" share="2"/>
</pool>
