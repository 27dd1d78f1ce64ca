#!/bin/sh
# Edits a still under --watch, whose process keeps its programs. Each result must equal that of a new process.
set -eu
wait_for_log() { until [ "$(grep -c "$1" log)" -ge "$2" ]; do kill -0 $!; sleep 0.02; done; }
replace_file() { printf '%s\n' "$2" > new && mv new "$1"; }
render_count=0
check_output() {
  render_count=$((render_count + 1))
  wait_for_log watching $render_count
  render-frames --scene scene.lua --size 48x32 --out expected.png
  cmp expected.png out.png
  if [ -f previous.png ] && cmp -s previous.png out.png; then exit 1; fi
  cp out.png previous.png
}
write_scene() {
  replace_file scene.lua "world('w'):add(sphere { position = { -1, 0, 0 } }, hemisphere_light {}, $1
    box { position = { 1, 0, 0 }, shader = 'color.frag' })
    path('p', { eye = { 0, 1, 4 }, target = { 0, 0, 0 } })"
}
write_shader() { replace_file color.frag "vec4 shade(Surface s) { return vec4($1, 1.0); }"; }

write_shader '1.0, 0.0, 0.0'
write_scene ''
: > log
render-frames --scene scene.lua --size 48x32 --watch --out out.png 2> log &
trap 'kill $!' EXIT
check_output
write_shader '0.0, 1.0, 0.0'
check_output
write_shader '0.0, 0.0, 1.0'
check_output
write_scene 'directional_light { position = { 1, 2, 3 }, shadow = true },'
check_output
write_shader 'undefined'
wait_for_log color.frag:1 1
write_shader '1.0, 1.0, 0.0'
check_output
kill -KILL "$(awk '{ print $NF }' /proc/$!/task/$!/children)" # the rendering process
wait_for_log killed 1
write_scene ''
check_output
