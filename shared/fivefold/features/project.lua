#!lua
-- Applies changes to one generation of projections, and moves a log's checkpoint with them.
-- The changes are a JSON list of [operation, key number, ...]. It checks all before it writes.
-- Gives nothing, a conflict, or a list of the boards that have to be unpacked first.
local generations, pause, checkpoints, hidden, boards, packed, packing = unpack(KEYS, 1, 7)
local generation, live_field, building_field, log, expected, checkpoint, changes, known_boards,
  boards_channel, lists_channel, lists, standing_still, written, past_signal = unpack(ARGV)
local longest_pause, correction, correction_ms = 3000, 'correction', 1000

local pointers = redis.call('HMGET', generations, live_field, building_field)
local live = (pointers[1] or '0') == generation
local paused_for = live and redis.call('GET', pause)
if paused_for and not (paused_for == correction and standing_still ~= '{}') then
  -- A pause that began before the clock was set back must not last that much longer.
  if redis.call('PTTL', pause) > longest_pause then redis.call('PEXPIRE', pause, longest_pause) end
  return 'a rebuild is about to switch generations, or a correction to be written'
end
if not live and pointers[2] ~= generation then
  return 'generation ' .. generation .. ' is neither live nor being built'
end
local found = redis.call('HGET', checkpoints, log) or '0'
if found ~= expected then
  return 'expected the checkpoint ' .. expected .. ', found ' .. found
end
for other, wanted in pairs(cjson.decode(standing_still)) do
  local now = redis.call('HGET', checkpoints, other) or 0
  if tonumber(now) ~= wanted then
    -- On a busy site the other logs never stand still by themselves, so the next try gets a pause.
    if live then redis.call('SET', pause, correction, 'PX', correction_ms) end
    return 'overtaken'
  end
end
if known_boards ~= '' then
  local known = cjson.decode(known_boards)
  for _, name in ipairs(redis.call('SMEMBERS', boards)) do
    if not known[name] then return 'the board ' .. name .. ' has come since' end
  end
end
local to_unpack = {}
written = cjson.decode(written)
for _, name in ipairs(written) do
  if redis.call('HEXISTS', packed, name) == 1 then table.insert(to_unpack, name) end
end
if #to_unpack > 0 then return to_unpack end
if #written > 0 and redis.call('EXISTS', packing) == 1 then
  for _, name in ipairs(written) do redis.call('HDEL', packing, name) end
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
function apply.put(key, field, value)
  if value == '' then redis.call('HDEL', key, field) else redis.call('HSET', key, field, value) end
end
function apply.list_rival(rivals, ranked, results, rival, added)
  local games = 0
  for _, result in ipairs({':win', ':tie', ':loss'}) do
    games = games + tonumber(redis.call('HGET', KEYS[results], rival .. result) or 0)
  end
  local function row(count) return string.format('%010d:%s', 1e9 - count, rival) end
  redis.call('ZREM', KEYS[ranked], row(games - added))
  if games == 0 then return redis.call('ZREM', rivals, rival) end
  redis.call('ZADD', rivals, 0, rival)
  redis.call('ZADD', KEYS[ranked], 0, row(games))
end
function apply.withdraw(board, best, name, player)
  redis.call('ZREM', board, redis.call('HGET', KEYS[best], player) or '')
  redis.call('HDEL', KEYS[best], player)
  changed[name] = true
end
function apply.hide(key, player, hide)
  redis.call(hide and 'SADD' or 'SREM', key, player)
  if redis.call('EXISTS', packed) == 1 then changed[past_signal] = true end
end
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

-- A named board's rows, as `TallyRow` and `Tally` have them.
local ceiling = 4e15
local function score_of(row) return ceiling - tonumber(row:sub(1, 16)) end
local function with_score(row, score)
  return string.format('%016.0f', ceiling - math.max(-ceiling, math.min(score, ceiling))) .. row:sub(17)
end
local function plus(old, row)
  local later = before(old:sub(17), row:sub(17)) and row or old
  return with_score(later, score_of(old) + score_of(row))
end
function apply.add_up(board, best, name, player, row)
  local old = redis.call('HGET', KEYS[best], player)
  if old then apply.withdraw(board, best, name, player) end
  apply.offer(board, best, name, player, old and plus(old, row) or row)
end
function apply.tally(board, best, name, tallies, player, row, combine, at_least)
  local count, old = (redis.call('HGET', KEYS[tallies], player) or ''):match('^(%d+):(.+)')
  count = (count or 0) + 1
  if old and (combine == 'sum' or combine == 'mean') then
    row = plus(old, row)
  elseif old and before(old, row) then
    row = old
  end
  redis.call('HSET', KEYS[tallies], player, count .. ':' .. row)
  redis.call('SADD', boards, name)
  if count < at_least then return end
  if combine == 'mean' then row = with_score(row, math.floor(score_of(row) / count + 0.5)) end
  apply.withdraw(board, best, name, player)
  apply.offer(board, best, name, player, row)
end
function apply.list_board(_, name) redis.call('SADD', boards, name) end

for _, change in ipairs(cjson.decode(changes)) do
  apply[change[1]](KEYS[change[2]], unpack(change, 3))
end
redis.call('HSET', checkpoints, log, checkpoint)
if paused_for then redis.call('DEL', pause) end
if live then
  for name in pairs(changed) do redis.call('PUBLISH', boards_channel, name) end
  if lists ~= '' then redis.call('PUBLISH', lists_channel, lists) end
end
return false
