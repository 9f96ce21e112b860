#!lua flags=no-writes
-- Several reads as of one moment. MULTI would do, but a full store refuses it.
-- ARGV, for each key: how many words follow, the command, and its arguments after the key.

-- The command LAST-ID: the last id that a stream gave out, also if that entry has been deleted.
local function last_id(key)
  if redis.call('EXISTS', key) == 0 then return '0-0' end
  local info = redis.pcall('XINFO', 'STREAM', key)
  for place = 1, #info, 2 do
    if info[place] == 'last-generated-id' then return info[place + 1] end
  end
  return info
end

local replies, arg = {}, 1
for number, key in ipairs(KEYS) do
  local command, last = ARGV[arg + 1], arg + tonumber(ARGV[arg])
  if command == 'LAST-ID' then
    replies[number] = last_id(key)
  else
    replies[number] = redis.pcall(command, key, unpack(ARGV, arg + 2, last))
  end
  arg = last + 1
end
return replies
