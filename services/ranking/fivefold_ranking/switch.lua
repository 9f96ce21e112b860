#!lua flags=allow-oom
-- The steps of a rebuild. Each gives 1, or 0 if the generation has lost its turn.
-- For each projection there follow: in KEYS its pause, and in ARGV its live and building fields.
local generations = KEYS[1]
local step, generation, pause_ms, channel, signal = unpack(ARGV, 1, 5)
local projections = {}
for n = 1, (#ARGV - 5) / 2 do
  projections[n] = {pause = KEYS[n + 1], live = ARGV[4 + 2 * n], building = ARGV[5 + 2 * n]}
end

for _, one in ipairs(projections) do
  if step ~= 'begin' and redis.call('HGET', generations, one.building) ~= generation then
    return 0
  end
  -- If the pause has run out, the live generation may be ahead again.
  if step == 'switch' and redis.call('GET', one.pause) ~= generation then return 0 end
end
for _, one in ipairs(projections) do
  if step == 'begin' then
    redis.call('HSET', generations, one.building, generation)
  elseif step == 'pause' then
    redis.call('SET', one.pause, generation, 'PX', pause_ms)
  else
    if step == 'switch' then redis.call('HSET', generations, one.live, generation) end
    redis.call('HDEL', generations, one.building)
    redis.call('DEL', one.pause)
  end
end
if step == 'switch' then redis.call('PUBLISH', channel, signal) end
return 1
