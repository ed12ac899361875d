<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>postrider</groupId>
    <artifactId>postrider</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>postrider-sender</artifactId>

  <dependencies>
    <dependency>
      <groupId>postrider</groupId>
      <artifactId>postrider-service</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>postrider</groupId>
      <artifactId>postrider-destination</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>secretsmanager</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
