#!/bin/bash
sum() { echo $(($1 + $2)); }
