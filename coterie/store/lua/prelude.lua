#!lua flags=allow-oom
-- The files of this folder are joined into one script, in the order that `database.py` lists.
-- Each entry of `commands` is one atomic step. It takes a table of arguments and perhaps some
-- bytes. The script does its own accounting of memory, so that a full Redis stops only new work.

local call = redis.call
local commands = {}
local limits = cjson.decode(ARGV[2])

-- Every time is in milliseconds by Redis's clock, so the machines' clocks need not agree.
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Ends the command with one of the errors of `errors.py`. Redis does not roll back, so a command
-- refuses before it changes anything.
local function refuse(code, detail) error({ refusal = code, detail = detail }) end

local function fields(key)
  local flat, found = call('HGETALL', key), {}
  for i = 1, #flat, 2 do found[flat[i]] = flat[i + 1] end
  return found
end

-- Like `fields`, for a hash that also has large values.
local function pick(key, names)
  local values, found = call('HMGET', key, unpack(names)), {}
  for i, name in ipairs(names) do found[name] = values[i] or nil end
  return found
end

local function set_fields(key, values)
  local flat = {}
  for name, value in pairs(values) do flat[#flat + 1], flat[#flat + 2] = name, value end
  if #flat > 0 then call('HSET', key, unpack(flat)) end
end

local function next_number() return call('INCR', 'coterie:sequence') end

local function count(name) call('HINCRBY', 'coterie:metrics', name, 1) end

local function observe(name, milliseconds)
  local seconds, bucket = milliseconds / 1000, '+Inf'
  for _, bound in ipairs(limits.buckets) do
    if seconds <= tonumber(bound) then bucket = bound break end
  end
  count(name .. ':' .. bucket)
  call('HINCRBYFLOAT', 'coterie:metrics', name .. ':sum', seconds)
end
