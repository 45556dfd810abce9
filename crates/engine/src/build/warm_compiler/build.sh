#!/bin/sh
# Leaves server.jar, which a JVM can load as an agent.
set -eu

javac -J-Xmx256m -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 CompileServer.java
echo 'Premain-Class: CompileServer' >manifest
jar -J-Xmx256m -J-XX:+UseSerialGC cfm server.jar manifest ./*.class
