defaults { size = "48x27" }
case("hall", { scene = "hall.lua", times = { 0.5 } })
case("command", { command = { "cp", "-r", "source/.", "{out}" } })
case("timed", { command = { "cp", "source/ramp.pgm", "{out}/ramp.pgm", "--suffix={time}" }, times = { 0, 0.5 } })
case("files", { images = "frames" })
