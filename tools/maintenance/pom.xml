<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>postrider</groupId>
    <artifactId>postrider</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>postrider-maintenance</artifactId>

  <dependencies>
    <dependency>
      <groupId>postrider</groupId>
      <artifactId>postrider-service</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
