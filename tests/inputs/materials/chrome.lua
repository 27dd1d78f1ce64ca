-- A chrome wall that reflects the panorama behind the camera.
world("room", { environment = "stripes.hdr" })
  :add(plane { size = 10, metalness = 1, roughness = param("roughness", { default = 0 }) })
path("p", { eye = { 0, 0, 1 }, target = { 0, 0, 0 }, fov = 10 })
