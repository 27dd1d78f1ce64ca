#!/bin/sh
# Edits a scene under --watch: in place, into a syntax error, and by rename. Copies the image after each edit.
set -eu
wait_for_log() { until [ "$(grep -c "$1" log)" -ge "$2" ]; do kill -0 $!; sleep 0.02; done; }

echo 'return "#ff0000"' > color.lua
echo 'world("w", { sky = include("color.lua") })' > scene.lua
: > log
render-frames --scene scene.lua --size 8x8 --watch --out out.png 2> log &
trap 'kill $!' EXIT
wait_for_log watching 1
cp out.png first.png
echo 'return return' > color.lua
wait_for_log color.lua:1 1
cp out.png kept.png
echo 'return "#0000ff"' > new.lua
mv new.lua color.lua
wait_for_log watching 2
