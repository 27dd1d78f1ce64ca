-- One bright light and no ambient light, so that a pixel is black exactly where that light does not reach.
local props, optics = include "props.lua", include "../optics.lua"
local light_type = param("light", { default = "directional", choices = { "directional", "spot", "point" } })
local through = param("through", { default = "nothing", choices = { "nothing", "plain", "linked" } })
local fault = param("fault_in", { default = "none", choices = { "none", "position", "casting", "passing" } })
local unit, offset = param("unit", { default = 1 }), param("off", { default = 0 })
local softness = param("softness", { default = 0 })

local function to_world(point) return optics.add_scaled({ offset, 0, -offset }, point, unit) end
local hole_texture = texture { size = 256, paint = function(u, v)
  return 1, 1, 1, 0.5 + 100 * (math.sqrt((u - 0.5) ^ 2 + (v - 0.5) ^ 2) - props.hole_radius)
end }

local function create_object(prop)
  local fields = { position = prop.position, rotation = prop.rotation, double_sided = prop.shape == "sheet" }
  if prop.shape == "sphere" then
    fields.radius, fields.segments, fields.rings, fields.casts_shadow = prop.size, 96, 48, fault ~= "casting"
    return sphere(fields)
  end
  fields.size = prop.shape == "box" and prop.size or { prop.size[1], prop.size[2] }
  if prop.technique == "instance" then
    fields.instances, fields.position = { fields.position }, nil
  elseif prop.technique == "displaced" then
    fields.position = optics.add_scaled(fields.position, { 0, -0.5, 0 }, 1)
    fields.vertex_shader, fields.displacement, fields.uniforms = "translate.vert", 0.5 * unit, { lift = 0.5 * unit }
  elseif prop.technique == "mask" then
    fields.texture, fields.blend = hole_texture, "mask"
  elseif prop.technique == "discard" then
    fields.shader, fields.uniforms = "hole.frag", { hole = props.hole_radius }
  end
  return (prop.shape == "box" and box or plane)(fields)
end

local function create_stage(name, list, pose)
  local stage_world = world(name, { sky = "#000" })
  local root = stage_world:add(group { position = to_world { 0, 0, 0 }, scale = unit })
  local parent = root
  if pose then -- transforms from the room's space to the exit's world
    parent = root:add(group { position = pose.position, rotation = pose.rotation, scale = pose.scale })
      :add(group { rotation = { 0, math.pi - props.door.rotation[2], 0 } })
      :add(group { position = optics.scale(props.door.position, -1) })
  end
  for _, prop in ipairs(list) do parent:add(create_object(prop)) end
  return stage_world, root, parent
end

local function create_light(world_name, scale)
  local fields = { shadow = true, softness = softness * unit,
                   intensity = light_type == "directional" and 60 or 2e3 * scale ^ 2 }
  local position = (light_type == "directional" and props.sun_directions or props.light_positions)[world_name]
  local position_error = fault ~= "position" and 0 or light_type == "directional" and 0.15 or 0.5
  fields.position = optics.add_scaled(position, { 1, 0, 0 }, position_error)
  if light_type == "spot" then fields.target, fields.angle = props.spot_target, props.spot_angles[world_name] end
  return ({ directional = directional_light, spot = spot_light, point = point_light })[light_type](fields)
end

local function create_door(pose, fields)
  fields.shape, fields.position = rectangle { size = props.opening }, pose.position
  fields.rotation, fields.scale, fields.passes_light = pose.rotation, pose.scale, fault ~= "passing"
  return portal(fields)
end

if through == "nothing" then
  select(2, create_stage("yard", props.yard)):add(create_light("yard", unit))
else
  local exit = props.exits[through]
  local _, room = create_stage("room", props.room)
  local beyond, root, parent = create_stage("beyond", props.beyond, exit)
  parent:add(create_light("beyond", unit * exit.scale))
  room:add(create_door(props.door, { to = through == "plain" and beyond or root:add(create_door(exit, {})) }))
end

path("look", { eye = to_world(props.eye), target = to_world(props.target), fov = props.fov,
               near = 0.1 * unit, far = 200 * unit })
