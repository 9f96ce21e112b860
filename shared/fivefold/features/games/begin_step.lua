#!lua flags=allow-oom
-- Numbers a step that puts games to sleep, and gives that number with the key to seal with.
-- ARGV: a key that has never been used, and 1 if it is to be taken even though there is one.
local progress, sealing = KEYS[1], KEYS[2]
local newest = 0
for _, first in ipairs(redis.call('HKEYS', sealing)) do
  newest = math.max(newest, tonumber(first))
end
local number = redis.call('HINCRBY', progress, 'steps', 1)
if newest == 0 or ARGV[2] == '1' then
  newest = number
  redis.call('HSET', sealing, newest, ARGV[1])
end
return {number, redis.call('HGET', sealing, newest)}
