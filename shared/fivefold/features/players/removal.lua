#!lua flags=allow-oom
-- Moves an account from one hash to another, if it is still as it was read.
local from, to, ban_ends = unpack(KEYS, 1, 3)
local player, expected, moved, ban_end, channel = unpack(ARGV)

if redis.call('HGET', from, player) ~= expected then return 0 end
redis.call('HDEL', from, player)
redis.call('HSET', to, player, moved)
if ban_end == '' then
  redis.call('ZREM', ban_ends, player)
else
  redis.call('ZADD', ban_ends, ban_end, player)
end
redis.call('PUBLISH', channel, player)
return 1
