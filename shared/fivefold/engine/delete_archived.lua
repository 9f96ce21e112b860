#!lua flags=allow-oom
-- Deletes what the archive now holds, and notes it as archived, if all is as when it was copied.
-- After the named KEYS come, for each stream, its key and that of its no-op keys.
-- After the named ARGV come, for each stream, its length and its places in the filter.
local progress, filter, log = KEYS[1], KEYS[2], KEYS[3]
local log_before, streams_before, bits, last, last_entry = unpack(ARGV, 1, 5)
local count = (#ARGV - 5) / (1 + bits)
local function first_arg(n) return 6 + (n - 1) * (1 + bits) end

local found = redis.call('HMGET', progress, 'log', 'streams')
if (found[1] or '0') ~= log_before or (found[2] or '0') ~= streams_before then
  return 'expected ' .. log_before .. ' entries to have been archived, found ' .. (found[1] or '0')
end
-- A failover may have set the log back since it was read.
if last ~= log_before then
  local entry = redis.call('XRANGE', log, '0-' .. last, '0-' .. last)[1]
  if not entry or entry[2][2] ~= last_entry then return 'entry ' .. last .. ' has changed' end
end
for n = 1, count do
  local length = redis.call('XLEN', KEYS[2 + 2 * n])
  -- A restore passes streams to the archive that were never here.
  if last ~= log_before and length ~= tonumber(ARGV[first_arg(n)]) then
    return KEYS[2 + 2 * n] .. ' has changed'
  end
end
redis.call('STRLEN', filter)

for n = 1, count do
  for arg = first_arg(n) + 1, first_arg(n) + bits do redis.call('SETBIT', filter, ARGV[arg], 1) end
  redis.call('UNLINK', KEYS[2 + 2 * n], KEYS[3 + 2 * n])
end
redis.call('HSET', progress, 'log', last)
redis.call('HINCRBY', progress, 'streams', count)
redis.call('XTRIM', log, 'MINID', string.format('0-%d', last + 1))
return false
