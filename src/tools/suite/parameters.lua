-- param() for suites, with the fields of a scene's param(). Returns the names of the declared parameters, as a set.
local native = ...

local declared_names = {}
local known_fields = { default = true, min = true, max = true, integer = true, choices = true, help = true }
local boolean_values = { on = true, ["true"] = true, yes = true, ["1"] = true,
                         off = false, ["false"] = false, no = false, ["0"] = false }

-- Each parser returns the value, or nil and a description of the valid values.
local parsers = {}

function parsers.number(text, fields)
  local number, min, max = tonumber(text), fields.min or -math.huge, fields.max or math.huge
  if fields.integer then number = number and math.tointeger(number) end
  if number and number >= min and number <= max then return number end
  local range = (fields.min or fields.max) and (" from %g to %g"):format(min, max) or ""
  return nil, (fields.integer and "an integer" or "a number") .. range
end

function parsers.boolean(text) return boolean_values[tostring(text):lower()], "on or off" end

function parsers.string(text, fields)
  if not fields.choices then return text end
  for _, choice in ipairs(fields.choices) do
    if choice:lower() == text:lower() then return choice end
  end
  return nil, "one of: " .. table.concat(fields.choices, ", ")
end

function _G.param(name, fields)
  if type(name) ~= "string" or not name:find("^[^= ]+$") or type(fields) ~= "table" then
    error("write param(\"name\", { default = ... }), with no '=' or space in the name")
  end
  if declared_names[name] then error(("the parameter '%s' is declared twice; rename one"):format(name)) end
  for key in pairs(fields) do
    if not known_fields[key] then error(("param '%s' has no field '%s'"):format(name, key)) end
  end
  local parse_value = parsers[type(fields.default)]
  if not parse_value then error(("param '%s' needs a default: a number, a string, true or false"):format(name)) end
  declared_names[name] = true

  local setting = native.get_setting(name)
  local value, expected = parse_value(setting or fields.default, fields)
  if value ~= nil then return value end
  if setting then error(("--set %s=%s: expected %s"):format(name, setting, expected)) end
  error(("the default of '%s' is %s; expected %s"):format(name, fields.default, expected))
end

return declared_names
