<!-- The work that scripts/screenshots runs. On purpose, one task fails and one job fits only another site. -->
<jobs>
  <job name="film" priority="5" deadline="+190s">
    <task name="prepare" estimate="20s" cores="4" memory="2GiB"><command>sleep 19</command></task>
    <task name="render" after="prepare" count="28" estimate="33s" cores="4" memory="6GiB">
      <needs software="blender" version=">=3.4"/>
      <command>echo "Frame $BLOMERS_INDEX"; sleep $((30 + BLOMERS_INDEX % 5))</command>
    </task>
    <task name="encode" after="render" estimate="27s" cores="8"><command>sleep 27</command></task>
  </job>
  <job name="genome">
    <task name="align" count="9" estimate="51s" cores="3" memory="8GiB"><command>sleep 49</command></task>
    <task name="merge" after="align" estimate="39s" cores="6" memory="20GiB"><command>sleep 39</command></task>
  </job>
  <job name="nightly" deadline="+160s">
    <task name="build" count="5" estimate="24s" cores="5" memory="4GiB"><command>sleep 23</command></task>
    <task name="test" after="build" count="12" estimate="21s" cores="2" memory="2GiB"><command>sleep 20</command></task>
  </job>
  <job name="survey">
    <task name="check" estimate="25s" cores="1"><command>sleep 21; echo "Row 17 has no date" >&amp;2; exit 1</command></task>
    <task name="fit" count="7" estimate="42s" cores="2" memory="3GiB"><command>sleep 41</command></task>
  </job>
  <job name="climate">
    <task name="simulate" estimate="2h" cores="8" memory="256GiB"/>
  </job>
</jobs>
