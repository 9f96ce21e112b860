#!lua flags=allow-oom
-- Deletes keys of generations that are neither live nor being built.
-- KEYS: the generations, then the keys. ARGV: the generation of each of those.
local live = redis.call('HGET', KEYS[1], 'live') or '0'
local building = redis.call('HGET', KEYS[1], 'building')
for number, generation in ipairs(ARGV) do
  if generation ~= live and generation ~= building then redis.call('UNLINK', KEYS[number + 1]) end
end
return false
