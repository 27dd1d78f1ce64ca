-- The `capture` field of a case. Returns the function that validates it.
local MAX_FRAME_COUNT, MAX_FRAME_INDEX, MAX_SEED = 100000, 10000000, 0x7FFFFFFF
local known_fields = { frames = true, input = true, fps = true, seed = true }

local function check_integer(value, name, min, max)
  local integer = type(value) == "number" and math.tointeger(value)
  if integer and integer >= min and integer <= max then return integer end
  error(("%s is %s; expected an integer from %d to %d"):format(name, tostring(value), min, max))
end

-- Returns the indices in ascending order. A number is a count of frames, from frame 0.
local function list_frame_indices(frames)
  local indices = {}
  if type(frames) == "number" then
    for i = 1, check_integer(frames, "capture.frames", 1, MAX_FRAME_COUNT) do indices[i] = i - 1 end
    return indices
  end
  if type(frames) ~= "table" or not next(frames) then
    error("capture.frames must be a count, or a list of frame indices such as { 10, 60 }")
  end
  local is_listed = {}
  for _, frame in pairs(frames) do
    local index = check_integer(frame, "an item of capture.frames", 0, MAX_FRAME_INDEX)
    if not is_listed[index] then indices[#indices + 1], is_listed[index] = index, true end
  end
  table.sort(indices)
  return indices
end

-- Returns the events as FRAME:KIND=VALUE, which the capture validates.
local function list_input_events(input)
  local usage = "write input = { { frame = 30, key_down = \"Left\" } }"
  if type(input) ~= "table" then error("capture.input is not a list; " .. usage) end
  local events = {}
  for _, item in pairs(input) do
    if type(item) ~= "table" then error("capture.input has an item that is not a table; " .. usage) end
    local frame, previous_count = check_integer(item.frame, "a frame of capture.input", 0, MAX_FRAME_INDEX), #events
    for kind, value in pairs(item) do
      local text = type(value) == "table" and table.concat(value, ",") or value
      if kind ~= "frame" then events[#events + 1] = ("%d:%s=%s"):format(frame, kind, text) end
    end
    if #events ~= previous_count + 1 then
      error(("the item of capture.input for frame %d must have exactly one event; %s"):format(frame, usage))
    end
  end
  return events
end

-- Returns the table that rf_lua_read_image_source reads. `frame_rate` is in frames per second.
return function(capture, frame_rate)
  for key in pairs(capture) do
    if not known_fields[key] then
      error(("capture has no field '%s'; it has frames, input, fps and seed"):format(key))
    end
  end
  return { frames = list_frame_indices(capture.frames), input = list_input_events(capture.input or {}),
           fps = frame_rate, seed = check_integer(capture.seed or 0, "capture.seed", 0, MAX_SEED) }
end
