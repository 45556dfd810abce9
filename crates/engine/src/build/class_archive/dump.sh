#!/bin/sh
# Leaves classes.jsa, once the JVM has started from it with the flags in the arguments.
set -eu

small='-Xmx256m'
javac "-J$small" -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 Typical.java
java "$small" -Xshare:off -XX:DumpLoadedClassList=loaded Typical
# Only the JDK's classes, so that the archive suits any class path. The ids would clash with those of the JDK's own list.
sed '/Typical/d; s/ id: .*//' loaded >wanted
# Only G1 can archive objects, which a recent serial collector can load.
java "$small" -XX:+UseG1GC -Xshare:dump -XX:ExtraSharedClassListFile=wanted -XX:SharedArchiveFile=draft.jsa
java "$small" -XX:+UseSerialGC "$@" -Xshare:on -XX:SharedArchiveFile=draft.jsa Typical
mv draft.jsa classes.jsa
