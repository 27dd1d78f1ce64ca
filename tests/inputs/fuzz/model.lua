-- The studio of --model, without its environment map.
world("studio"):add(
  directional_light { position = { -2, 3.5, 2.6 }, shadow = true },
  model { name = "model", file = param("file", { default = "" }), size = 2, shadow = true, occlusion = true })
