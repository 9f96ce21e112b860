#!lua flags=no-writes
-- One page of a board, as of one moment: {which is live, total, ranks, rows}.
-- For a packed board it gives {which is live, its copy, the checkpoint in the account log}.
local generations, board, best, packed, checkpoints = unpack(KEYS)
local limit, from, position, pointer, name, accounts = tonumber(ARGV[1]), unpack(ARGV, 2)

local live, total = redis.call('HGET', generations, pointer), redis.call('ZCARD', board)
local copy = redis.call('HGET', packed, name)
if copy then return {live, copy, tonumber(redis.call('HGET', checkpoints, accounts) or 0)} end

local function rank_of(player)
  return redis.call('ZRANK', board, redis.call('HGET', best, player) or '')
end

local start, ranks, rows = 0, {}, {}
if from == 'players' then
  for player in position:gmatch('[^,]+') do
    local above = rank_of(player)
    if above then table.insert(ranks, above + 1) end
  end
  table.sort(ranks)
  for place, rank in ipairs(ranks) do
    rows[place] = redis.call('ZRANGE', board, rank - 1, rank - 1)[1]
  end
  return {live, total, ranks, rows}
end
if from == 'after' then
  start = redis.call('ZLEXCOUNT', board, '-', '[' .. position)
elseif from == 'before' then
  local above = redis.call('ZLEXCOUNT', board, '-', '(' .. position)
  -- If the rows above are gone, the top stands in for them.
  if above > 0 then limit = math.min(limit, above) end
  start = math.max(0, above - limit)
elseif from == 'around' then
  local rank = rank_of(position) or 0
  start = math.max(0, math.min(rank - math.floor(limit / 2), total - limit))
else
  start = tonumber(position) - 1
end
rows = redis.call('ZRANGE', board, start, start + limit - 1)
for place = 1, #rows do ranks[place] = start + place end
return {live, total, ranks, rows}
