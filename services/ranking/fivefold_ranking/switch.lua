#!lua flags=allow-oom
-- The steps of a rebuild. Each gives 1, or 0 if the generation has lost its turn.
local generations, switching = KEYS[1], KEYS[2]
local step, generation = ARGV[1], ARGV[2]

if step == 'begin' then
  redis.call('HSET', generations, 'building', generation)
  return 1
end
if redis.call('HGET', generations, 'building') ~= generation then return 0 end
if step == 'pause' then
  redis.call('SET', switching, generation, 'PX', ARGV[3])
  return 1
end
if step == 'switch' then
  -- If the pause has run out, the live generation may be ahead again.
  if redis.call('GET', switching) ~= generation then return 0 end
  redis.call('HSET', generations, 'live', generation)
  redis.call('PUBLISH', ARGV[3], ARGV[4])
end
redis.call('HDEL', generations, 'building')
redis.call('DEL', switching)
return 1
