<!-- The work that scripts/screenshots submits. One job fits nowhere, on purpose. -->
<jobs>
  <job name="film" priority="5" deadline="+70m">
    <task name="prepare" estimate="6m" cores="4" memory="2GiB"/>
    <task name="render" after="prepare" count="28" estimate="11m" cores="4" memory="6GiB">
      <needs software="blender" version=">=3.4"/>
    </task>
    <task name="encode" after="render" estimate="9m" cores="8"/>
  </job>
  <job name="genome">
    <task name="align" count="9" estimate="17m" cores="3" memory="8GiB"/>
    <task name="merge" after="align" estimate="13m" cores="6" memory="20GiB"/>
  </job>
  <job name="nightly" deadline="+50m">
    <task name="build" count="5" estimate="8m" cores="5" memory="4GiB"/>
    <task name="test" after="build" count="12" estimate="7m" cores="2" memory="2GiB"/>
  </job>
  <job name="survey">
    <task name="fit" count="8" estimate="14m" cores="2" memory="3GiB"/>
  </job>
  <job name="climate">
    <task name="simulate" estimate="2h" cores="8" memory="256GiB"/>
  </job>
</jobs>
