-- A door in a foggy yard. `exit` selects an identity link, a rotated and translated copy of the yard, or a green world.
local optics = include "../optics.lua"
local pi = math.pi
local exit_type = param("exit", { default = "twin", choices = { "same", "twin", "plain" } })
local view = param("view", { default = "front", choices = { "front", "virtual", "beside", "through", "dash" } })
local fault = param("fault_in", { default = "nothing", choices = { "nothing", "fog", "clip", "position" } })

local entry = { position = { 0, 1.5, 0 }, rotation = { 0, 0, 0 }, scale = 1 }
local exit = { position = { 7, 1.5, 3 }, rotation = { 0, 2.2, 0 }, scale = 1 }
if exit_type == "same" then
  exit.position, exit.rotation = { fault == "position" and 0.05 or 0, 1.5, 0 }, { 0, pi, 0 }
end

local function create_yard(name, density)
  local result = world(name, { sky = gradient { "#6080c0", "#c0c8d8" },
                               fog = { color = "#c0c8d8", density = density } })
  result:add(hemisphere_light { intensity = 2 }, directional_light { position = { 1, 3, 2 } },
             disc { radius = 60, rotation = { -pi / 2, 0, 0 }, color = "#607048" })
  return result
end
local here = create_yard("here", exit_type == "plain" and 0 or 0.08)
local there = exit_type == "same" and here
  or exit_type == "twin" and create_yard("there", fault == "fog" and 0.1 or 0.08)
  or world("there", { sky = "#00ff00" })

if exit_type ~= "plain" then
  local function map_to_exit(point) return optics.apply_link(entry, exit, point) end
  there:add(sphere { radius = 0.7, position = map_to_exit { -0.6, 0.7, -3 }, color = "#e08030", roughness = 0.4 },
            box { position = map_to_exit { 1, 0.5, -5 }, color = "#3060c0" })
  for i, blend in ipairs { "additive", "additive-display" } do
    there:add(particles { positions = { map_to_exit { i - 1.5, 2, -2 }, map_to_exit { i - 1.3, 2.1, -2.5 } },
                          size = 1, color = "#ff4080", opacity = 0.5, blend = blend })
  end
end
if param("obstacles", { default = false }) then
  there:add(group { name = "obstacles", position = exit.position, rotation = exit.rotation,
    box { size = { 8, 8, 0.4 }, position = { 0, 0, -0.2 }, color = "#ff0000" },
    sphere { radius = 0.5, position = { 0, 0, -2 }, color = "#ff0000" } })
end
if param("lenses", { default = false }) then
  there:add(lens { name = "far-lens", shape = sphere { radius = 0.6 }, color = "#80ff80", reach = 0.06,
                   position = optics.apply_link(entry, exit, { -0.3, 1.4, -1.5 }) })
  here:add(lens { name = "near-lens", shape = sphere { radius = 0.4 }, color = "#ffa0a0", reach = 0.06,
                  position = { 0.4, 1.5, 1.5 } })
end

local door = here:add(portal(entry))
door.name, door.shape, door.clip = "door", rectangle { size = { view == "beside" and 30 or 3, 2.9 } }, fault ~= "clip"
door.to = there:add(portal(exit))
door.to.name = "exit"
if view == "dash" then
  there:add(portal { shape = rectangle { size = 3 }, position = optics.apply_link(entry, exit, { 0, 1.5, -0.2 }),
                     rotation = { 0, 2.2 + pi, 0 }, to = world("last", { sky = "#0000ff" }) })
end

local eye, target = { 0.5, 1.6, 4 }, { 0, 1.4, -2 }
local paths = {
  front = { eye = eye, target = target },
  virtual = { world = there, eye = optics.apply_link(entry, exit, eye),
              target = optics.apply_link(entry, exit, target) },
  beside = { eye = { 0, 1.6, 0.5 }, target = { 4, 1.5, 0.2 } },
  through = { eye = function(t) return { 0.3, 1.6, 1 - t } end, target = function(t) return { 2, 1.5, -t } end },
  dash = { eye = function(t) return { 0, 1.5, 100.3 - 100 * t } end, target = { 0, 1.5, -1000 } },
}
path(view, paths[view])
