-- Build the program first: cc engine.c -o engine -lEGL -lGLESv2
case("triangle", {
  command = { "./engine", "{out}/triangle.ppm", "{width}", "{height}", "{time}" },
  size = "160x160", times = { 0, 0.5 }, properties = { not_blank(), repeatable() },
})
