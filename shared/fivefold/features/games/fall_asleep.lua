#!lua flags=allow-oom
-- Puts marks in the place of games that the archive now holds, and gives the ids of those games.
-- It leaves out any that is not as it was when it was copied.
-- After the named KEYS come, for each game, its stream, no-op keys, marks and count of solo games.
-- After the named ARGV come, for each game, its id, version, last event, number of no-op keys and
-- seed, and its player if it is a solo game.
local progress, cursor, sealing, seeds, solos = unpack(KEYS, 1, 5)
local number, key = ARGV[1], ARGV[2]

local has_key = false
for _, stored in ipairs(redis.call('HVALS', sealing)) do has_key = has_key or stored == key end
if redis.call('HGET', progress, 'steps') ~= number or not has_key then return false end

local fence = redis.call('GET', cursor) or '0-0'
local unchanged = {}
redis.call('ZCARD', solos)
for n = 0, (#ARGV - 2) / 6 - 1 do
  local stream, no_ops, marks, counts = unpack(KEYS, 6 + 4 * n, 9 + 4 * n)
  local id, version, event, no_op_count, seed = unpack(ARGV, 3 + 6 * n, 7 + 6 * n)
  local last = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
  -- These fail on a key of the wrong type, before anything is written.
  redis.call('HLEN', marks)
  redis.call('HLEN', counts)
  if last and last[1] == '0-' .. version and last[2][2] == event
    and redis.call('HLEN', no_ops) == tonumber(no_op_count)
    and redis.call('HGET', seeds, id) == seed then
    table.insert(unchanged, n)
  end
end

local asleep = {}
for _, n in ipairs(unchanged) do
  local stream, no_ops, marks, counts = unpack(KEYS, 6 + 4 * n, 9 + 4 * n)
  local id, version, _, _, _, player = unpack(ARGV, 3 + 6 * n, 8 + 6 * n)
  redis.call('DEL', stream, no_ops)
  redis.call('HDEL', seeds, id)
  redis.call('HSET', marks, id, number .. ' ' .. version)
  if player ~= '' then
    redis.call('ZREM', solos, player .. ':' .. id)
    redis.call('HINCRBY', counts, player, 1)
  end
  table.insert(asleep, id)
end
if #asleep > 0 then
  redis.call('HSET', progress, 'slept', number)
  redis.call('HINCRBY', progress, 'sleeping', #asleep)
  -- The worker may have these games in its cache. Its next commit is refused, and it reads again.
  redis.call('SET', cursor, string.match(fence, '^%S+') .. ' sleep-' .. number)
end
return asleep
