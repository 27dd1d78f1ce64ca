-- Restricts Lua's standard libraries for scenes and suites. Removes functions with external effects, replaces
-- nondeterministic ones, and adds noise, clamp, smoothstep and mix.
local native = ...
local raw_next, raw_sort, raw_setmetatable = next, table.sort, setmetatable
local get_serial_number = native.get_serial_number
local type, getmetatable, rawget = type, getmetatable, rawget

_G.dofile, _G.loadfile, _G.load, _G.collectgarbage, _G.warn, string.dump = nil, nil, nil, nil, nil, nil
math.random, math.randomseed = native.random, native.randomseed

function _G.setmetatable(object, metatable)
  if type(metatable) == "table" then native.track_metatable(metatable) end
  return raw_setmetatable(object, metatable)
end

-- A library function has no serial number. Returns the alphabetically first of its names.
local function find_function_name(target)
  local first
  local function search(library, prefix)
    for name, value in raw_next, library do
      if value == target and type(name) == "string" and (not first or prefix .. name < first) then
        first = prefix .. name
      end
    end
  end
  search(_G, "")
  for name, library in raw_next, { math = math, string = string, table = table, utf8 = utf8 } do
    search(library, name .. ".")
  end
  return first or ""
end

-- Addresses differ between runs, so tostring shows a serial number or a name instead.
local raw_tostring, format = tostring, string.format
local has_address = { table = true, ["function"] = true, userdata = true }
local function to_stable_string(value)
  if not has_address[type(value)] then return raw_tostring(value) end
  local serial_number = get_serial_number(value)
  local identifier = serial_number > 0 and serial_number or find_function_name(value)
  return (raw_tostring(value):gsub(": 0x%x+$", ": " .. identifier))
end
_G.tostring = to_stable_string

function _G.print(...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = to_stable_string(values[i]) end
  native.print(table.concat(values, "\t"))
end

function string.format(pattern, ...)
  local values = table.pack(...)
  for i = 1, values.n do
    if has_address[type(values[i])] then values[i] = to_stable_string(values[i]) end
  end
  if type(pattern) == "string" and pattern:find("p", 1, true) then
    pattern = pattern:gsub("(%%[-%d]*)(.)", function(start, kind) return kind == "p" and start .. "s" end)
  end
  return (format(pattern, table.unpack(values, 1, values.n)))
end

local function is_key_less(a, b)
  local kind = type(a)
  if kind ~= type(b) then return kind < type(b) end
  if kind == "number" or kind == "string" then return a < b end
  if kind == "boolean" then return b and not a end
  if get_serial_number(a) + get_serial_number(b) == 0 then return find_function_name(a) < find_function_name(b) end
  return get_serial_number(a) < get_serial_number(b)
end

local function get_sorted_keys(object)
  local keys = {}
  for key in raw_next, object do keys[#keys + 1] = key end
  raw_sort(keys, is_key_less)
  return keys
end

local function find_first_key(object)
  local first, kind
  for key in raw_next, object do
    if type(key) == kind then
      if key < first then first = key end
    elseif first == nil or is_key_less(key, first) then
      first, kind = key, (type(key) == "number" or type(key) == "string") and type(key)
    end
  end
  return first
end

-- A traversal sorts the keys at its second step, and caches them until it ends or another begins.
local function find_next_key(object, previous_key)
  local traversals = native.get_traversals()
  local traversal = traversals[object]
  if not (traversal and traversal.indices[previous_key]) then
    traversal = { keys = get_sorted_keys(object), indices = {} }
    for index, key in ipairs(traversal.keys) do traversal.indices[key] = index end
    traversals[object] = traversal
  end
  local keys = traversal.keys
  for index = (traversal.indices[previous_key] or 0) + 1, #keys do
    if rawget(object, keys[index]) ~= nil and is_key_less(previous_key, keys[index]) then return keys[index] end
  end
  traversals[object] = nil
end

function _G.next(object, previous_key)
  if type(object) ~= "table" then error("next takes a table, not a " .. type(object), 2) end
  local found
  if previous_key == nil then
    native.get_traversals()[object], found = nil, find_first_key(object)
  else
    found = find_next_key(object, previous_key)
  end
  if found == nil then return nil end
  return found, rawget(object, found)
end

function _G.pairs(object)
  local metatable = getmetatable(object)
  if type(metatable) == "table" and metatable.__pairs then return metatable.__pairs(object) end
  if type(object) ~= "table" then error("pairs takes a table, not a " .. type(object), 2) end
  local keys, index = get_sorted_keys(object), 0
  return function()
    repeat index = index + 1 until keys[index] == nil or rawget(object, keys[index]) ~= nil
    if keys[index] ~= nil then return keys[index], rawget(object, keys[index]) end
  end
end

-- A stable sort. Lua's table.sort derives pivots from the clock, so the order of equal items would vary.
function table.sort(list, is_less)
  if not is_less then return raw_sort(list) end
  local order, items = {}, table.move(list, 1, #list, 1, {})
  for i = 1, #items do order[i] = i end
  raw_sort(order, function(i, j)
    local forward, backward = is_less(items[i], items[j]), is_less(items[j], items[i])
    if (not forward) == (not backward) then return i < j end
    return forward
  end)
  for i, from in ipairs(order) do list[i] = items[from] end
end

_G.noise = native.noise

function _G.clamp(x, min, max)
  return x < min and min or x > max and max or x
end

function _G.smoothstep(from, to, x)
  x = (x - from) / (to - from)
  if x ~= x or x <= 0 then return 0 end
  return x >= 1 and 1 or x * x * (3 - 2 * x)
end

function _G.mix(a, b, weight)
  if type(a) == "number" then return a + (b - a) * weight end
  local mixed = {}
  for i = 1, #a do mixed[i] = a[i] + (b[i] - a[i]) * weight end
  return mixed
end

local unavailable_names = {
  io = true, os = true, require = true, package = true, debug = true, coroutine = true,
  dofile = true, loadfile = true, load = true,
}
raw_setmetatable(_G, {
  __index = function(_, name)
    if unavailable_names[name] then
      local message = "'" .. name .. "' is not available: scripts cannot write files or run programs"
      error(native.tag_error("unsupported_feature", message), 2)
    end
    local message = "'" .. tostring(name) .. "' is not defined; check its spelling, or add quotes if it is a string"
    error(native.tag_error("unknown_name", message), 2)
  end,
})
