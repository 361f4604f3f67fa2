<?xml version="1.0" encoding="UTF-8"?>
<!-- Each profile is the class path of a Java client that speaks an older version of OpenWire. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jms-workbench</groupId>
  <artifactId>old-clients</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>activemq-client</artifactId>
      <version>${client.version}</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>openwire-9</id>
      <properties>
        <client.version>5.8.0</client.version>
      </properties>
    </profile>
    <profile>
      <id>openwire-10</id>
      <properties>
        <client.version>5.10.2</client.version>
      </properties>
    </profile>
    <profile>
      <id>openwire-11</id>
      <properties>
        <client.version>5.13.5</client.version>
      </properties>
    </profile>
  </profiles>
</project>
