-- The default scene for --shader, which only sets the duration of the shot.
world("empty", {})
path("still", { duration = 4 })
