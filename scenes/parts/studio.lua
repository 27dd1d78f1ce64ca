-- The studio scene for --model. The model flags set these parameters.
local environment = param("env", { default = "studio", help = "an environment map that lights the model" })
local shadows = param("shadows", { default = true, help = "a key light or a sun with shadows, and ambient occlusion" })
local has_key_light = shadows and environment == "studio"
local studio = world("studio", {
  -- Mid gray, which contrasts with both white and black models.
  sky = gradient { "#6d7480", { 0.65, "#8c929d" }, "#979ca6" },
  environment = environment,
  -- Calibrated so that a white surface facing the camera renders as white.
  environment_intensity = has_key_light and 1.17 or environment == "studio" and 1.35 or 1,
  environment_shadow = shadows,
  lights_follow_camera = true,
})

if has_key_light then
  studio:add(directional_light { name = "key", position = { -2, 3.5, 2.6 }, intensity = 1.3, shadow = true,
                                 softness = 0.035 })
end

studio:add(model {
  name = "model",
  file = param("model", { default = "", help = "the model's file" }),
  up = param("up", { default = "auto", choices = { "auto", "y", "z", "x", "-y", "-z", "-x" }, help = "the up axis" }),
  variant = param("variant", { default = "", help = "a material variant" }),
  lights = param("lights", { default = true, help = "the model's own lights" }),
  clip = param("clip", { default = "", help = "an animation's name or index, or none" }),
  look = param("look", { default = "shaded", choices = { "shaded", "clay", "wireframe" }, help = "the shading" }),
  size = 2,
  shadow = true,
  occlusion = shadows,
})

if shadows and environment ~= "studio" then
  studio:add(disc { name = "ground", radius = 16, segments = 16, position = { 0, -0.002, 0 },
                    rotation = { -math.pi / 2, 0, 0 }, shadow_catcher = true })
end
