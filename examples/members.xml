<mapper>
  <id column="member"/>
  <class column="renewed"/>
  <missing value="?"/>
  <bins column="age" edges="30 40"/>
  <group column="town" name="Nordic"><value>Oslo</value><value>Lund</value></group>
  <taxonomy>
    <node name="racket sport"><value>sport=tennis</value><value>sport=squash</value></node>
  </taxonomy>
</mapper>
