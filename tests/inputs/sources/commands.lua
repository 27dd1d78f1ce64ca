-- Commands that fail, between two that succeed.
-- Only "hang" is subject to the short --time-limit, which the others could exceed on a busy machine.
local function shell_case(name, script)
  case(name, { command = { "sh", "-c", script, "{out}" }, timeout = name ~= "hang" and 600 or nil })
end

shell_case("first", 'cp a.png "$0/one.png"; mkdir "$0/deep"; cp a.png "$0/deep/two.png"')
shell_case("crash", 'cp a.png "$0"; echo final output; kill -SEGV $$')
shell_case("status", "seq 100000; exit 7")
shell_case("hang", "setsid sleep 987 & sleep 986")
shell_case("nothing", 'echo text > "$0/log.txt"')
shell_case("pipe", 'mkfifo "$0/p.png"')
shell_case("name-collision", 'cp a.png "$0/x.tga"; cp a.png "$0/x.tga.png"')
case("absent", { command = { "./no-such-program", "{out}" }, timeout = 600 })
shell_case("last", 'sleep 985 & test -z "$DISPLAY" && test "$EGL_PLATFORM" = surfaceless && cp a.png "$0"')
