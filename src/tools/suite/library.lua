-- The suite language: case, property, defaults, survivor, expect and the Shot class. Returns the functions that
-- suite_script.c calls. Times are in seconds, and case indices start at 1.
local native, sources = ...

local MAX_CASE_COUNT, MAX_FRAME_COUNT, MAX_RETRY_COUNT, MAX_TIMEOUT = 100000, 100000, 100, 1e6

local cases, default_fields, survivors = {}, {}, {}
local mutation -- the one that the audit has applied, or nil

-- The fields that configure the case itself and do not become flags.
local harness_fields = { times = true, sweep = true, properties = true, must_fail = true, fails_with = true,
                         allow_flat = true, golden = true, audit = true, images = true, command = true,
                         skip = true, tags = true, retries = true, timeout = true, rules = true, build = true }
-- The fields that configure a command. In a rendered case they are scene parameters.
local command_fields = { env = true, display = true, capture = true }

local function merge_tables(...)
  local merged = {}
  for _, fields in ipairs { ... } do
    for key, value in pairs(fields) do merged[key] = value end
  end
  return merged
end

local function check(condition, message, ...)
  if not condition then error(message:format(...)) end
end

local function format_value(value)
  if type(value) == "boolean" then return value and "on" or "off" end
  return type(value) == "number" and ("%.15g"):format(value) or value
end

local function join_values(values, separator)
  local strings = {}
  for i, value in ipairs(values) do strings[i] = format_value(value) end
  return table.concat(strings, separator)
end

-- Conversion of fields to flags --------------------------------------------------------------------------------------

local separators = { size = "x", mouse = ",", eye = ",", target = ",", ignore = "," }
local switches = { flip = true, plain = true, ["no-culling"] = true, ["allow-missing-textures"] = true,
                   ["ignore-alpha"] = true }

local function add_flag(argv, name, value)
  if type(value) == "table" and name == "set" then
    for key, item in pairs(value) do
      add_flag(argv, name, key .. "=" .. (type(item) == "table" and join_values(item, ",") or format_value(item)))
    end
  elseif type(value) == "table" and separators[name] and type(value[1]) == "number" then
    add_flag(argv, name, join_values(value, separators[name]))
  elseif type(value) == "table" and (name == "hide" or name == "ignore") then
    for _, item in ipairs(value) do add_flag(argv, name, item) end
  elseif switches[name] then
    argv[#argv + 1] = value and "--" .. name or nil
  else
    check(type(format_value(value)) == "string", "'%s' cannot be a %s; for several values use %s", name, type(value),
          (name == "time" or name == "start") and "times" or "sweep")
    argv[#argv + 1] = "--" .. name .. "=" .. format_value(value)
  end
end

-- `requested_group` is "shot" or "rules". A field that is not a flag is a scene parameter, and belongs to "shot".
local function build_argv(fields, requested_group)
  local argv = {}
  for key, value in pairs(fields) do
    check(type(key) == "string", "a case has a value without a name; write name = value")
    local flag_name = key:gsub("_", "-")
    local group = native.get_flag_group(flag_name)
    if fields.shader and type(value) == "table" and not group and not harness_fields[key] then -- a vector uniform
      value = join_values(value, ",")
    end
    if not harness_fields[key] and (group or "shot") == requested_group then
      add_flag(argv, group and flag_name or key, value)
    end
  end
  return argv
end

local function get_subject(fields)
  return fields.scene or fields.model or fields.shader or native.default_scene
end

-- Returns another value for the parameter. A number moves by 5% of its range, and an integer by 1.
local function perturb_parameter(parameter)
  local number, min, max = tonumber(parameter.value), parameter.min, parameter.max
  if parameter.kind == "switch" then
    return parameter.value == "off"
  elseif parameter.kind == "choice" then
    return parameter.choices[parameter.choices[1] == parameter.value and 2 or 1]
  end
  local step = parameter.kind == "integer" and 1
    or 0.05 * (min and max and max - min or math.max(math.abs(number), 1))
  return max and number + step > max and number - step or number + step
end

-- Returns the shot's argv and time offset, with the current mutation applied.
local function build_shot_argv(fields)
  local argv = build_argv(fields, "shot")
  if fields.model and fields.fit == "view" and not fields.times and not fields.frames then -- it is a still
    add_flag(argv, "frames", 1)
  end
  if not mutation or mutation.subject ~= get_subject(fields) then return argv, 0 end
  local description = native.describe_shot(argv)
  for _, parameter in ipairs(mutation.kind == "parameter" and description.parameters or {}) do
    if parameter.name == mutation.target then
      add_flag(argv, "set", { [parameter.name] = perturb_parameter(parameter) })
    end
  end
  for _, name in ipairs(mutation.kind == "object" and description.objects or {}) do
    if name == mutation.target then add_flag(argv, "hide", name) end
  end
  return argv, mutation.kind == "time" and 1 / description.fps or 0
end

-- The Shot class, which properties receive ---------------------------------------------------------------------------

local Shot = {}

local function get_producer(fields) return fields.command and "command" or fields.images and "images" or "renderer" end

-- Only a shot of the built-in renderer has `argv`.
local function create_shot(fields, changed_fields)
  local shot
  if get_producer(fields) == "renderer" then
    local argv, time_offset = build_shot_argv(fields)
    shot = setmetatable(native.describe_shot(argv), Shot)
    shot.fields, shot.argv, shot.time_offset = fields, argv, time_offset
    shot.times = fields.times or (fields.frames and shot:frame_times() or { shot.start })
  else
    shot = setmetatable(sources.describe_shot(fields), Shot)
  end
  shot.time, shot.changed_fields = shot.times[1], changed_fields or {}
  return shot
end

function Shot:with(fields)
  local merged = merge_tables(self.fields, fields)
  merged.hide = fields.hide and self.fields.hide and { self.fields.hide, fields.hide } or merged.hide
  local changed_fields = merge_tables(self.changed_fields)
  for key in pairs(fields) do changed_fields[key] = merged[key] end
  return create_shot(merged, changed_fields)
end

local function format_field(value)
  if type(value) ~= "table" then return tostring(format_value(value)) end
  local items = {}
  for key, item in pairs(value) do
    items[#items + 1] = (type(key) == "string" and key .. " = " or "") .. format_field(item)
  end
  return "{ " .. table.concat(items, ", ") .. " }"
end

-- Keeps the last image of each of the last two shots for the report, with the case's own shot first.
function Shot:record_image(image, description)
  local variant = (next(self.changed_fields) and ", with " .. format_field(self.changed_fields) or "")
    .. (self.is_rerun and ", second run" or "")
  local records = native.get_property_images()
  local previous = records.latest and records.latest.variant ~= variant and records.latest or records.previous
  local latest = { image = image, variant = variant, label = description .. variant }
  records.latest, records.previous = latest, previous
  records[1], records[2] = latest, previous
  if previous and previous.variant == "" then records[1], records[2] = previous, latest end
end

function Shot:render(time)
  local image, is_color = native.render_image(self.argv, (time or self.time) + self.time_offset)
  if is_color then self:record_image(image, ("frame at %g s"):format(time or self.time)) end
  return image
end

function Shot:frame_times() return native.get_frame_times(self.argv) end
function Shot:pictures(time) return { self:render(time) } end
function Shot:trace(time) return native.trace_pose(self.argv, time or self.time) end

function Shot:rectangle(x, y, width, height)
  return native.rasterize_shape(self.width, self.height, x, y, width, height)
end

function Shot:disc(x, y, radius)
  return native.rasterize_shape(self.width, self.height, x - radius, y - radius, 2 * radius, 2 * radius, true)
end

function Shot:silhouette(name, time, scale)
  return native.rasterize_silhouette(self.argv, time or self.time, name, scale or 1)
end

function Shot:object(name, time)
  return native.select_pixels_by_color(self:with { pass = "id" }:render(time), native.get_object_ids(self.argv, name))
end

function Shot:project(point, time, ...)
  if type(point) == "string" then
    native.get_object_ids(self.argv, point) -- raises an error if there is no such object
    local position = self:trace(time).objects[point]
    check(position, "'%s' has no single position; use shot:object, or attach a named group to the joint", point)
    point = position
  end
  return native.project_point(self.argv, time or self.time, point[1], point[2], point[3], ...)
end

local producer_independent_methods = { with = true, record_image = true, rectangle = true, disc = true }

for name, method in pairs(Shot) do
  Shot[name] = function(self, ...)
    check(getmetatable(self) == Shot, "write shot:%s with a colon", name)
    if self.argv or producer_independent_methods[name] then return method(self, ...) end
    check(sources.methods[name], "shot:%s needs a scene, but this case has only images", name)
    return sources.methods[name](self, ...)
  end
end
Shot.__index = Shot

-- The metatable that distinguishes a failed expectation from an error.
local Failure = {}

function _G.expect(condition, message, ...)
  if condition then return condition end
  message = select("#", ...) > 0 and message:format(...) or message
    or "an expectation failed at " .. native.get_source_location()
  error(setmetatable({ message = tostring(message) }, Failure))
end

-- Declarations -------------------------------------------------------------------------------------------------------

function _G.defaults(fields)
  check(type(fields) == "table", "write defaults { size = \"320x180\", ... }")
  default_fields = fields
end

-- Returns true for a non-empty array whose items have `item_type`, or any type if that is nil.
local function is_list(value, item_type)
  if type(value) ~= "table" or #value == 0 then return false end
  for _, item in ipairs(value) do
    if item_type and type(item) ~= item_type then return false end
  end
  return true
end

local function is_rule_field(key) return native.get_flag_group((tostring(key):gsub("_", "-"))) == "rules" end

local function validate_image_rules(rules)
  local usage = "write rules = { [\"depth.exr\"] = { profile = \"exact\" } }"
  check(type(rules) == "table", "'rules' is a %s; %s", type(rules), usage)
  for pattern, fields in pairs(rules) do
    check(type(pattern) == "string" and type(fields) == "table", "'rules' has an invalid item; %s", usage)
    for key in pairs(fields) do
      check(is_rule_field(key), "rules['%s'] has '%s', which is not a comparison rule", pattern, key)
    end
  end
end

-- Returns the fields that say whether and how often a case runs.
local function read_run_options(fields)
  local options = {}
  for _, name in ipairs { "skip", "tags", "retries", "timeout", "build", "rules" } do
    options[name] = sources.get_option(fields, name) or nil
  end
  local skip, retries, timeout = options.skip, options.retries, options.timeout
  if type(options.tags) == "string" then options.tags = { options.tags } end
  check(not skip or type(skip) == "string" and skip ~= "", "'skip' is '%s'; expected a string that gives the reason",
        skip)
  check(not options.tags or type(options.tags) == "table" and (is_list(options.tags, "string")
          or not next(options.tags)), "'tags' must be a list of strings")
  check(not retries or type(retries) == "number" and math.tointeger(retries) and retries >= 0
          and retries <= MAX_RETRY_COUNT, "'retries' is %s; expected an integer from 0 to %d", retries, MAX_RETRY_COUNT)
  check(not timeout or type(timeout) == "number" and timeout > 0 and timeout <= MAX_TIMEOUT,
        "'timeout' is %s; expected seconds, above 0 and at most %g", timeout, MAX_TIMEOUT)
  check(not options.build or is_list(options.build, "string"),
        "'build' must be a list of strings such as { \"make\", \"-j4\" }; it is not run by a shell")
  validate_image_rules(options.rules or {})
  return options
end

-- Adds one case for each combination of the values in `sweep`.
local function add_cases(name, fields, sweep, golden)
  local key, values = next(sweep)
  if not key then
    check(#cases < MAX_CASE_COUNT, "the suite exceeds the limit of %d cases; split it", MAX_CASE_COUNT)
    cases[#cases + 1] = { name = name, fields = fields, location = native.get_source_location(), golden = golden,
                          options = read_run_options(fields) }
    return
  end
  check(is_list(values), "sweep needs a list of values for '%s'", key)
  local remaining = merge_tables(sweep)
  remaining[key] = nil
  for _, value in ipairs(values) do
    local label = type(value) == "table" and join_values(value, separators[key] or ",") or format_value(value)
    add_cases(("%s %s=%s"):format(name, key, label), merge_tables(fields, { [key] = value }), remaining, golden)
  end
end

local function get_portable_stem(stem) return (stem:gsub("[^%w\128-\255._=+-]", "_"):gsub("^[.-]", "_")) end

-- Adds the cases of each model that fields.models matches. Their names are `prefix` and the model's name, with a number
-- if two would have the same golden.
local function add_model_cases(prefix, fields)
  local patterns = type(fields.models) == "string" and { fields.models } or fields.models
  check(is_list(patterns, "string"), "'models' must be a directory or a glob, or a list of them")
  check(not fields.model, "a case has both 'model' and 'models'; remove one")
  check(type(fields.golden) ~= "string", "a case with 'models' cannot use the goldens of '%s'", fields.golden)
  local stem_counts = {}
  for _, model in ipairs(native.list_models(patterns)) do
    local model_fields = merge_tables({ fit = "view" }, fields, { model = model.path })
    model_fields.models = nil
    local _, stem = native.get_golden_name(get_portable_stem(model.name), "")
    stem_counts[stem] = (stem_counts[stem] or 0) + 1
    local suffix = stem_counts[stem] > 1 and (" (%d)"):format(stem_counts[stem]) or ""
    add_cases(prefix .. model.name .. suffix, model_fields, fields.sweep or {}, fields.golden)
  end
end

-- `name` is nil for the suite's global `models`.
local function declare_case(name, explicit_fields)
  local fields = merge_tables(default_fields, explicit_fields)
  if explicit_fields.images or explicit_fields.command or explicit_fields.scene or explicit_fields.model
    or explicit_fields.models or explicit_fields.shader then -- an explicit source replaces the default source
    fields.images, fields.command = explicit_fields.images, explicit_fields.command
  end
  if get_producer(fields) ~= "renderer" then
    if type(default_fields.env) == "table" and type(explicit_fields.env) == "table" then
      fields.env = merge_tables(default_fields.env, explicit_fields.env)
    end
    sources.validate_fields(fields, merge_tables(explicit_fields, explicit_fields.sweep or {}), function(key)
      return harness_fields[key] or fields.command and command_fields[key] or is_rule_field(key)
    end)
  else -- a default for commands is not a scene parameter
    for key in pairs(command_fields) do
      if type(fields[key]) == "table" or type(fields[key]) == "boolean" then fields[key] = explicit_fields[key] end
    end
  end

  check(fields.times == nil or is_list(fields.times, "number"), "'times' must be a list of numbers")
  check(fields.frames == nil
          or math.tointeger(fields.frames) and fields.frames >= 1 and fields.frames <= MAX_FRAME_COUNT,
        "'frames' is %s; expected an integer from 1 to %d", tostring(fields.frames), MAX_FRAME_COUNT)
  check(fields.properties == nil or is_list(fields.properties, "function"),
        "'properties' must be a list such as { not_blank(), no_nan() }")
  check(fields.must_fail == nil or type(fields.must_fail) == "string",
        "'must_fail' is a %s; expected a string that gives the reason", type(fields.must_fail))
  check(fields.golden ~= false or fields.properties, "a case with golden = false needs properties")
  if fields.models and get_producer(fields) == "renderer" and not fields.scene then -- else it is a scene parameter
    add_model_cases(name and name .. " " or "", fields)
  else
    add_cases(name, fields, fields.sweep or {}, fields.golden)
  end
end

function _G.case(name, explicit_fields, ...)
  check(select("#", ...) == 0, "a case takes a name and its fields; put checks in properties = { ... }")
  check(type(name) == "string" and name ~= "" and type(explicit_fields) == "table",
        "write case(\"name\", { scene = ... })")
  declare_case(name, explicit_fields)
end

function _G.property(name, fields, ...)
  check(type(fields) == "table" and is_list({ ... }, "function"),
        "write property(\"name\", { scene = ... }, function(shot) ... end)")
  _G.case(name, merge_tables(fields, { golden = false, properties = { ... } }))
end

function _G.survivor(name, justification)
  check(type(name) == "string" and type(justification) == "string" and justification ~= "",
        "write survivor(\"name of the mutation\", \"justification\")")
  survivors[name] = { justification = justification, location = native.get_source_location() }
end

-- Functions that suite_script.c calls --------------------------------------------------------------------------------

local library = {}

-- A frame from a command, or from a directory of images, has a directory of goldens.
local function list_frames(case)
  local fields, frames = case.fields, {}
  local is_rendered = get_producer(fields) == "renderer"
  local extension = is_rendered and ".png"
    or type(fields.images) == "string" and native.get_golden_suffix(fields.images) or nil
  local is_tiff = not is_rendered and extension and fields.images:lower():find("%.tiff?$")
  local function add_frame(suffix, time)
    local stem = (type(case.golden) == "string" and case.golden or case.name) .. suffix
    local file_name, folded_name = native.get_golden_name(get_portable_stem(stem), extension or "")
    local float_file_name = is_tiff and native.get_golden_name(get_portable_stem(stem), ".exr") or nil
    frames[#frames + 1] = { name = case.name .. suffix, time = time, file_name = file_name, folded_name = folded_name,
                            is_directory = not extension, float_file_name = float_file_name }
  end
  if case.golden == false then return frames end
  if not is_rendered and not sources.is_timed(fields) then fields = {} end
  for _, time in ipairs(fields.times or {}) do add_frame(" t=" .. format_value(time), time) end
  for i = 1, fields.times and 0 or fields.frames or 1 do add_frame(fields.frames and (" %05d"):format(i - 1) or "") end
  return frames
end

local function register_unique_key(owners, key, case, description)
  local owner = owners[key]
  if owner then
    error(("%s: %s is already used by the case at %s; rename one"):format(case.location, description, owner.location),
          0)
  end
  owners[key] = case
end

function library.list_cases()
  local models = rawget(_G, "models") -- in a suite with other cases, a plain name may be the suite's own variable
  if models and (#cases == 0 or type(models) == "string" and models:find("[*?]")) then
    declare_case(nil, { models = models })
  end
  local descriptions, name_owners, file_owners = {}, {}, {}
  local suite_build = rawget(_G, "build")
  if type(suite_build) == "table" then read_run_options { build = suite_build } else suite_build = nil end
  for i, case in ipairs(cases) do
    local fields, uses_other_goldens = case.fields, type(case.golden) == "string"
    descriptions[i] = { name = case.name, must_fail = fields.must_fail, fails_with = fields.fails_with,
                        uses_other_goldens = uses_other_goldens, allows_flat = fields.allow_flat == true,
                        has_properties = fields.properties ~= nil, frames = list_frames(case),
                        producer = get_producer(fields), skip = case.options.skip, tags = case.options.tags,
                        retries = case.options.retries, timeout = case.options.timeout,
                        build = case.options.build or fields.build ~= false and suite_build }
    register_unique_key(name_owners, case.name, case, "the name '" .. case.name .. "'")
    for _, frame in ipairs(uses_other_goldens and {} or descriptions[i].frames) do
      register_unique_key(file_owners, frame.folded_name, case, "the golden " .. frame.file_name)
    end
  end
  for i, case in ipairs(cases) do
    for _, frame in ipairs(descriptions[i].frames) do
      if not file_owners[frame.folded_name] then case.missing_golden = frame.file_name end
    end
  end
  return descriptions
end

-- Returns the items of `rules`, the most specific last: globs by length, and then plain names.
local function list_image_rules(rules)
  local items = {}
  for pattern, fields in pairs(rules or {}) do
    items[#items + 1] = { pattern = pattern, argv = build_argv(fields, "rules"),
                          specificity = pattern:find("[*?]") and #pattern:gsub("[*?]", "") or math.huge }
  end
  table.sort(items, function(a, b) return a.specificity < b.specificity end)
  return items
end

local function build_setup(case)
  local fields = case.fields
  check(not case.missing_golden, "golden = '%s', but no case produces %s", case.golden, case.missing_golden)
  local setup = { rule_argv = build_argv(fields, "rules"), image_rules = list_image_rules(case.options.rules) }
  if get_producer(fields) == "renderer" then
    local shot = create_shot(fields)
    setup.shot_argv, setup.time_offset = shot.argv, shot.time_offset
    return setup
  end
  setup.sources = {}
  for i, frame in ipairs(list_frames(case)) do
    setup.sources[i] = sources.resolve_source(fields, frame.time or sources.get_frame_time(fields, i))
  end
  return setup
end

function library.get_setup(case_index)
  local case = cases[case_index]
  local succeeded, result = pcall(build_setup, case)
  if not succeeded then error(case.location .. ": " .. result:gsub("^library [^ ]* ", ""), 0) end
  return result
end

-- Returns the message of the first property that fails, or false.
function library.check_properties(case_index)
  local case = cases[case_index]
  -- Replaces a location in the built-in library by the location in the suite.
  local function relocate_error(error_value)
    if type(error_value) ~= "string" then return error_value end
    local location = native.get_source_location()
    if location == "?:0" then location = case.location end
    return (error_value:gsub("^library [^ ]*", function() return location .. ":" end))
  end
  for _, check_shot in ipairs(case.fields.properties) do
    local returned = table.pack(xpcall(function() return check_shot(create_shot(case.fields)) end, relocate_error))
    local succeeded, result, reason = table.unpack(returned, 1, 3)
    if not succeeded and getmetatable(result) ~= Failure then error(result, 0) end
    if not succeeded then return result.message end
    if returned.n > 1 and not result then return tostring(reason or "the property returned " .. tostring(result)) end
  end
  return false
end

-- Calls add_mutation(label, kind, target) for each mutation of a case's subject. survivor() refers to the labels.
local function enumerate_mutations(fields, add_mutation)
  local description = native.describe_shot(build_argv(fields, "shot"))
  add_mutation("slip time", "time")
  for _, parameter in ipairs(description.parameters) do
    if parameter.kind ~= "text" and (parameter.kind ~= "choice" or parameter.choices[2]) then
      add_mutation("nudge " .. parameter.name, "parameter", parameter.name)
    end
  end
  local has_objects = fields.scene or fields.model or not fields.shader
  for _, name in ipairs(has_objects and description.objects or {}) do add_mutation("hide " .. name, "object", name) end
end

-- `is_selected` has one boolean for each case. Cases with goldens come first in each mutation's `case_indices`, because
-- they detect the most mutations for the least work.
function library.list_mutations(is_selected)
  local mutations, mutations_by_name = {}, {}
  for _, has_golden in ipairs { true, false } do
    for case_index, case in ipairs(cases) do
      local fields = case.fields
      local is_audited = is_selected[case_index] and fields.audit ~= false and not fields.must_fail
        and not case.options.skip and get_producer(fields) == "renderer"
      if is_audited and (case.golden ~= false) == has_golden then
        enumerate_mutations(fields, function(label, kind, target)
          local name = get_subject(fields) .. ": " .. label
          if not mutations_by_name[name] then
            mutations_by_name[name] = { name = name, subject = get_subject(fields), kind = kind, target = target,
                                        justification = survivors[name] and survivors[name].justification,
                                        case_indices = {} }
            mutations[#mutations + 1] = mutations_by_name[name]
          end
          table.insert(mutations_by_name[name].case_indices, case_index)
        end)
      end
    end
  end
  local is_whole_suite = true
  for _, selected in ipairs(is_selected) do is_whole_suite = is_whole_suite and selected end
  for name, survivor in pairs(is_whole_suite and survivors or {}) do
    if not mutations_by_name[name] then
      error(("%s: the audit has no mutation '%s'; correct or remove this survivor"):format(survivor.location, name), 0)
    end
  end
  return mutations
end

function library.apply_mutation(subject, kind, target)
  mutation = { subject = subject, kind = kind, target = target }
end

return library
