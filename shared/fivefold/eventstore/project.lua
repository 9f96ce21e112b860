#!lua
-- Applies changes to one generation of projections, and moves a log's checkpoint with them.
-- ARGV[5] is a JSON list of [operation, key number, ...]; it checks all before it writes.
local generations, switching, checkpoints, hidden, boards = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local generation, log, expected, checkpoint = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local board_count, boards_channel, lists_channel, lists = ARGV[6], ARGV[7], ARGV[8], ARGV[9]

local live = (redis.call('HGET', generations, 'live') or '0') == generation
if live and redis.call('EXISTS', switching) == 1 then
  -- A pause that began before the clock was set back must not last that much longer.
  redis.call('PEXPIRE', switching, 3000, 'LT')
  return 'a rebuild is about to switch generations'
end
if not live and redis.call('HGET', generations, 'building') ~= generation then
  return 'generation ' .. generation .. ' is neither live nor being built'
end
local found = redis.call('HGET', checkpoints, log) or '0'
if found ~= expected then
  return 'expected the checkpoint ' .. expected .. ', found ' .. found
end
if board_count ~= '' and redis.call('SCARD', boards) ~= tonumber(board_count) then
  return 'expected ' .. board_count .. ' boards, found another number'
end

-- Lua's own < follows the server's locale, which sorted sets do not.
local function before(one, other)
  for place = 1, math.min(#one, #other) do
    local a, b = one:byte(place), other:byte(place)
    if a ~= b then return a < b end
  end
  return #one < #other
end

local changed = {}
local apply = {}
function apply.add(key, member) redis.call('ZADD', key, 0, member) end
function apply.remove(key, member) redis.call('ZREM', key, member) end
function apply.count(key, field, amount) redis.call('HINCRBY', key, field, amount) end
function apply.raise(key, field, value)
  if tonumber(redis.call('HGET', key, field) or -1) < value then
    redis.call('HSET', key, field, value)
  end
end
function apply.hide(key, player, hide) redis.call(hide and 'SADD' or 'SREM', key, player) end
function apply.show(board, best, name, player)
  local row = redis.call('HGET', KEYS[best], player)
  if not row then return end
  if redis.call('SISMEMBER', hidden, player) == 1 then
    redis.call('ZREM', board, row)
  else
    redis.call('ZADD', board, 0, row)
  end
  changed[name] = true
end
function apply.offer(board, best, name, player, row)
  local old = redis.call('HGET', KEYS[best], player)
  if old and not before(row, old) then return end
  if old then redis.call('ZREM', board, old) end
  redis.call('HSET', KEYS[best], player, row)
  redis.call('SADD', boards, name)
  apply.show(board, best, name, player)
end

for _, change in ipairs(cjson.decode(ARGV[5])) do
  apply[change[1]](KEYS[change[2]], unpack(change, 3))
end
redis.call('HSET', checkpoints, log, checkpoint)
if live then
  for name in pairs(changed) do redis.call('PUBLISH', boards_channel, name) end
  if lists ~= '' then redis.call('PUBLISH', lists_channel, lists) end
end
return false
