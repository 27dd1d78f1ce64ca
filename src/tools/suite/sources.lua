-- Cases whose images come from files or from a command. Returns the functions that library.lua needs for them.
local native, parse_capture = ...
local sources = {}

local timing_fields = { size = true, fps = true, start = true, duration = true, frames = true }

local function get_template(fields)
  return fields.command or type(fields.images) == "table" and fields.images or { fields.images }
end

local function contains_placeholder(values, name)
  for _, value in pairs(type(values) == "table" and values or {}) do
    if tostring(value):find("{" .. name .. "}", 1, true) then return true end
  end
  return false
end

-- Returns a field that configures the case. If the command or a path has a placeholder for it, the field is only the
-- value of that placeholder, and the result is nil.
function sources.get_option(fields, name)
  if not contains_placeholder(get_template(fields), name) then return fields[name] end
end

local function has_placeholder(fields, name)
  return contains_placeholder(get_template(fields), name)
    or fields.command and contains_placeholder(sources.get_option(fields, "env"), name)
end

-- Returns true if the source produces the images of one time. Otherwise its images are frames, sorted by name.
function sources.is_timed(fields) return has_placeholder(fields, "time") end

local function parse_frame_rate(fields)
  local capture = sources.get_option(fields, "capture")
  local text = tostring(type(capture) == "table" and capture.fps or fields.fps or 60)
  local frames, seconds = text:match("^([^/]*)/?(%d*)$")
  local rate = (tonumber(frames) or 0) / (tonumber(seconds) or 1)
  if rate > 0 and rate < math.huge then return rate end
  error(("'fps' is %s; expected a frame rate such as 60 or \"30000/1001\""):format(text))
end

-- Maps a case's fields to its validated capture, which each image of a property needs again.
local captures = {}

local function get_capture(fields)
  local capture = fields.command and sources.get_option(fields, "capture")
  if not capture then return nil end
  if type(capture) ~= "table" then error("'capture' must be a table such as { frames = { 10, 60 } }") end
  captures[fields] = captures[fields] or parse_capture(capture, parse_frame_rate(fields))
  return captures[fields]
end

local function validate_environment(environment)
  if type(environment) ~= "table" then error("'env' must be a table such as { LANG = \"C\" }") end
  for name, value in pairs(environment) do
    if type(name) ~= "string" or not name:find("^[^=]+$") then
      error(("'env' has the key %s; write env = { NAME = \"value\" }"):format(tostring(name)))
    end
    if type(value) ~= "string" and type(value) ~= "number" and value ~= false then
      error(("env.%s is %s; expected a string, a number, or false to unset it"):format(name, tostring(value)))
    end
  end
end

local function validate_template(fields)
  if fields.images and fields.command then error("a case must not have both 'images' and 'command'") end
  local argv = get_template(fields)
  if fields.command and (type(argv) ~= "table" or not argv[1]) then
    error("'command' must be a list such as { \"./draw\", \"--out\", \"{out}\" }; it is not run by a shell")
  end
  if not argv[1] then error("'images' is an empty list; give a path or a glob") end
  for _, argument in pairs(argv) do
    if fields.images and type(argument) ~= "string" then
      error("'images' must be a path, as a string, or a list of paths")
    elseif type(argument) ~= "string" and type(argument) ~= "number" then
      error(("'command' has an argument of type %s; expected strings or numbers"):format(type(argument)))
    end
  end
end

-- `explicit_fields` excludes the defaults. `is_common_field` accepts the keys that any case may have.
function sources.validate_fields(fields, explicit_fields, is_common_field)
  validate_template(fields)
  if fields.command then validate_environment(sources.get_option(fields, "env") or {}) end
  local display = fields.command and sources.get_option(fields, "display")
  if display and display ~= true then error(("'display' is %s; expected true or false"):format(display)) end
  if fields.command and not get_capture(fields) and not has_placeholder(fields, "out") then
    error("'command' needs {out}, which expands to the output directory, or else 'capture'")
  end
  if explicit_fields.times and not sources.is_timed(fields) then
    error("'times' needs {time} in the command or the path")
  end
  for key in pairs(explicit_fields) do
    if not (timing_fields[key] or is_common_field(key) or has_placeholder(fields, key)) then
      error(("'%s' would have no effect: write {%s} in the command or the path"):format(key, key))
    end
  end
end

local function format_value(value)
  return type(value) == "number" and ("%.15g"):format(value) or tostring(value)
end

local function parse_size(fields)
  local size = fields.size or "1280x720"
  local text = type(size) == "table" and table.concat(size, "x") or tostring(size)
  local width, height = text:match("^(%d+)[xX](%d+)$")
  if not width then error(("'size' is %s; expected a size such as \"320x180\""):format(text)) end
  return width, height
end

-- Returns seconds, rounded to microseconds. The first frame has the number 1.
function sources.get_frame_time(fields, frame_number)
  return math.floor(((fields.start or 0) + (frame_number - 1) / parse_frame_rate(fields)) * 1e6 + 0.5) / 1e6
end

-- Returns the table that rf_lua_read_image_source reads. Braces around anything but a field name are kept, and
-- source_command.c expands {out} and {folder}.
function sources.resolve_source(fields, time)
  local width, height = parse_size(fields)
  local built_in_values = { time = time, width = width, height = height, size = width .. "x" .. height, out = "{out}",
                            folder = "{folder}" }
  local function expand_placeholders(text)
    return (format_value(text):gsub("{([%w_]+)}", function(name)
      local value = built_in_values[name] or fields[name]
      return value ~= nil and (type(value) == "table" and table.concat(value, ",") or format_value(value))
    end))
  end
  local argv, environment = {}, {}
  for i, argument in ipairs(get_template(fields)) do argv[i] = expand_placeholders(argument) end
  if not fields.command then return { paths = argv } end
  for name, value in pairs(sources.get_option(fields, "env") or {}) do
    environment[#environment + 1] = value and name .. "=" .. expand_placeholders(value) or name
  end
  return { command = argv, environment = environment, timeout = sources.get_option(fields, "timeout"),
           display = sources.get_option(fields, "display"), capture = get_capture(fields) }
end

-- Methods of the Shot class ------------------------------------------------------------------------------------------

-- Returns the source for `time`, and its image count.
local function run_source(shot, time)
  local source = sources.resolve_source(shot.fields, time)
  source.is_rerun = shot.is_rerun
  local image_count, failure_reason = native.count_source_images(source)
  expect(image_count, "%s", failure_reason)
  return source, image_count
end

-- Returns the source, and the numbers of its first and last image at `time`.
local function get_frame_images(shot, time)
  local source, image_count = run_source(shot, time)
  if sources.is_timed(shot.fields) then return source, 1, image_count end
  local image_number = math.floor((time - shot.start) * shot.fps + 0.5) + 1
  if not (image_number >= 1 and image_number <= image_count) then
    error(("there are %d images, and none for %g s"):format(image_count, time))
  end
  return source, image_number, image_number
end

local function read_image(shot, source, number_or_name, time)
  local image, name = native.read_source_image(source, number_or_name)
  shot:record_image(image, ("%s at %g s"):format(name, time))
  return image
end

local methods = {}
sources.methods = methods

function methods:render(time, name)
  local source, first = get_frame_images(self, time or self.time)
  return read_image(self, source, name or first, time or self.time)
end

function methods:pictures(time)
  local source, first, last = get_frame_images(self, time or self.time)
  local images = {}
  for number = first, last do images[#images + 1] = read_image(self, source, number, time or self.time) end
  return images
end

function methods:frame_times()
  local times = {}
  for i = 1, self.frames do times[i] = sources.get_frame_time(self.fields, i) end
  return times
end

function sources.describe_shot(fields)
  local shot = { fields = fields, fps = parse_frame_rate(fields), start = fields.start or 0 }
  local is_timed = sources.is_timed(fields)
  local source, image_count = run_source(shot, is_timed and fields.times and fields.times[1] or shot.start)
  local first_image = native.read_source_image(source, 1)
  shot.width, shot.height = first_image.width, first_image.height
  shot.frames = not is_timed and image_count or fields.frames or math.ceil((fields.duration or 0) * shot.fps)
  shot.duration = not is_timed and image_count / shot.fps or fields.duration
  -- No frame follows the last one, so the last frame itself must close a loop.
  shot.length = not is_timed and (image_count - 1) / shot.fps
  shot.times = is_timed and fields.times or (not is_timed or fields.frames) and methods.frame_times(shot)
    or { shot.start }
  return shot
end

return sources
