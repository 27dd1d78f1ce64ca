-- A built-in scene with an added test object, or with an injected fault.
local base, fault = param("base", { default = "portal" }), param("fault", { default = "none" })

local worlds, declare_world = {}, world
function _G.world(name, fields)
  worlds[name] = declare_world(name, fields)
  return worlds[name]
end
include(base .. ".lua")

local named, parents = {}, {}
local function index_objects(parent)
  for _, child in ipairs(parent) do
    named[child.name or ""], parents[child] = child, parent
    index_objects(child)
  end
end
for _, declared_world in pairs(worlds) do index_objects(declared_world) end

-- A shader's path is relative to the declaring file, so the door is declared again here.
local function replace_door_shader(shader, color)
  local door, parent = named.door, parents[named.door]
  door.shader, door.color = shader, color
  for i, child in ipairs(parent) do parent[i] = child == door and portal(door) or child end
end

local function add_ghost(name, offset)
  worlds[name]:add(screen { shader = "ghost.frag", uniforms = { offset = offset } })
end

local faults = {
  ["tinted-door"] = function() replace_door_shader("tinted.frag", "#f0f0f0") end,
  ["asymmetric-rim"] = function() replace_door_shader "asymmetric-rim.frag" end,
  ["swirling-center"] = function() replace_door_shader("tinted.frag", { 1, 1, 1 - named.door.uniforms.swirl / 9 }) end,
  ["no-swirl"] = function() named.door.uniforms.swirl = 0 end,
  ["dark-sparks"] = function() named.sparks.blend, named.sparks.color = "alpha", "#202040" end,
  ["opaque-sparks"] = function() named.sparks.blend, named.sparks.color, named.sparks.opacity = "opaque", "#fff", 1 end,
  ["gray-outside"] = function() worlds.arena.fog.density = named.sphere.uniforms.gray and 0.03 or 0.014 end,
  ["no-refraction"] = function() named.sphere.uniforms.refraction = 0 end,
  ["always-refraction"] = function() named.sphere.uniforms.refraction, named.sphere.reach = 0.3, 0.1 end,
  ["slow-motion"] = function() named.field.rate = 0.05 end,
  ["running-sparks"] = function() named["sparks-1"].clock = "scene" end,
  ["catching-up"] = function()
    named["monster-inside"].position[2] = function(local_time, rate, t)
      return 0.9 * math.abs(math.sin(3.2 * (rate > 0 and t or local_time)))
    end
  end,
  ["ghost"] = function() add_ghost("arena", 0.1) end,
  ["flash"] = function()
    named["hall-sun"].intensity = function(t) return math.abs(t - 0.75) < 0.01 and 6 or 3.4 end
  end,
}
if fault ~= "none" then faults[fault]() end

local blocker = param("blocker", { default = "" })
if blocker ~= "" then
  worlds.arena:add(box { name = "blocker", size = 0.35, position = { 0.4, 1.6, 4 }, lighting = "unlit",
                         color = blocker })
end
if param("landmark", { default = false }) then
  worlds.field:add(sphere { name = "landmark", radius = 0.15, position = { -1.5, 2.9, -5 }, lighting = "unlit",
                            color = "#0000ff" })
end
