#!/bin/sh
echo a
echo b > /dev/stdout
echo c
