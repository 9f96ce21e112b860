#!lua
-- Appends the rest of ARGV to the log, if `expected` is the last id that the log gave out, and sets
-- or deletes the month that the import has reached. Gives 1, or 0 if another import has written.
local log, reached = unpack(KEYS)
local expected, month, life_ms = unpack(ARGV, 1, 3)

-- The archiver may have taken every entry, so the stream itself is asked.
local last = '0-0'
if redis.call('EXISTS', log) == 1 then
  local info = redis.call('XINFO', 'STREAM', log)
  for place = 1, #info, 2 do
    if info[place] == 'last-generated-id' then last = info[place + 1] end
  end
end
if last ~= expected then return 0 end
for place = 4, #ARGV do redis.call('XADD', log, '0-*', 'e', ARGV[place]) end
if month == '' then redis.call('DEL', reached) else redis.call('SET', reached, month, 'PX', life_ms) end
return 1
