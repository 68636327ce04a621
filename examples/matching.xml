<?xml version="1.0" encoding="UTF-8"?>
<!-- Tasks with needs and preferences, for nodes whose owners limit the users, hours and share. -->
<jobs>
  <job name="poster" user="design">
    <task name="draft" estimate="10m" cores="4">
      <needs software="blender" version=">=3.4 !=3.5"/>
      <prefers resource="gpu"/>
      <prefers site="girona"/>
    </task>
    <task name="final" after="draft" estimate="3h" cores="8">
      <needs node="desk"/>
    </task>
  </job>
</jobs>
