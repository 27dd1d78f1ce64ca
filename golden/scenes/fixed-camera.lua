path("still", { eye = { 0, 1.6, 5.4 }, target = { 0, 1.2, 0 }, fov = 42, crosses = false })
