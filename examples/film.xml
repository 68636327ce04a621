<?xml version="1.0" encoding="UTF-8"?>
<!-- Two hundred frames, then one encoding, for the machines of pool.xml. -->
<jobs>
  <job name="film" priority="5" start="+10m" deadline="+8h">
    <task name="prepare" estimate="2m" memory="512MiB"/>
    <task name="render" after="prepare" count="200" estimate="90s" cores="2" memory="4GiB" disk="1GiB">
      <needs software="blender" version=">=3.4"/>
      <command>blender -b film.blend -f "$BLOMERS_INDEX"</command>
    </task>
    <task name="encode" after="render" estimate="5m" cores="8">
      <needs software="ffmpeg"/>
      <command>ffmpeg -i frames/%04d.png film.mp4</command>
    </task>
  </job>
</jobs>
