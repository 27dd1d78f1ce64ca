-- Generates two consecutive links with random poses and scales in front of the camera, and a landmark behind them.
-- The function returns the links, the landmark's position and its radius.
local optics = include "../optics.lua"

return function(seed)
  math.randomseed(seed)
  local function generate_vector(max_component)
    return optics.scale({ math.random() - 0.5, math.random() - 0.5, math.random() - 0.5 }, 2 * max_component)
  end
  local function generate_pose()
    return { position = generate_vector(20), rotation = generate_vector(math.pi), scale = 0.25 * 16 ^ math.random() }
  end
  local near = { position = generate_vector(0.3), rotation = generate_vector(0.5), scale = 1 + math.random() }
  local far, second = generate_pose(), generate_pose()
  -- The second entry is parallel to the first exit, 1.2 of that exit's units in front of it.
  local entry = { position = optics.local_to_world(far, { 0, 0, 1.2 }), rotation = far.rotation, scale = far.scale }
  local links = { { near, far }, { entry, second } }
  local landmark = optics.add_scaled({ 0, 0, -5 }, generate_vector(0.5), 1)
  for _, link in ipairs(links) do landmark = optics.apply_link(link[1], link[2], landmark) end
  return links, landmark, 0.15 * second.scale / near.scale
end
