<?xml version="1.0" encoding="UTF-8"?>
<!-- A function's deployment package. Lambda puts every jar in lib/ on the class path. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>function</id>
  <formats>
    <format>zip</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
    </dependencySet>
  </dependencySets>
</assembly>
