#!/bin/sh
head -c 99999999 /dev/zero > /dev/stdout
