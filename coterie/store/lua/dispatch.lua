-- Marks an empty database with our format, and never touches data of another.
local function check_format()
  local format = call('GET', 'coterie:format')
  if not format then
    call('SET', 'coterie:format', limits.format)
  elseif tonumber(format) ~= limits.format then
    refuse('unavailable', 'Redis holds data of format ' .. format .. ', and this release reads ' ..
      'format ' .. limits.format .. '. Run the release that wrote it, or a later one.')
  end
end

local ok, answer = pcall(function()
  check_format()
  return commands[ARGV[1]](cjson.decode(ARGV[3]), ARGV[4])
end)
if ok then return cjson.encode({ answer = answer }) end
if type(answer) == 'table' and answer.refusal then return cjson.encode(answer) end
error(answer)
