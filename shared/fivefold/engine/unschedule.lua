#!lua flags=allow-oom
-- Takes an aggregate off the schedule, unless it has been given another time meanwhile.
local schedule, id, at = KEYS[1], ARGV[1], ARGV[2]
if tonumber(redis.call('ZSCORE', schedule, id) or -1) == tonumber(at) then
  redis.call('ZREM', schedule, id)
end
return false
