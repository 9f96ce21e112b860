#!lua flags=no-writes
-- One page of a board, as of one moment: {which is live, total, rows before the page, rows}.
local generations, board, best = unpack(KEYS)
local limit, from, position, pointer = tonumber(ARGV[1]), ARGV[2], ARGV[3], ARGV[4]

local total, start = redis.call('ZCARD', board), 0
if from == 'after' then
  start = redis.call('ZLEXCOUNT', board, '-', '[' .. position)
elseif from == 'before' then
  local above = redis.call('ZLEXCOUNT', board, '-', '(' .. position)
  -- If the rows above are gone, the top stands in for them.
  if above > 0 then limit = math.min(limit, above) end
  start = math.max(0, above - limit)
elseif from == 'around' then
  local rank = redis.call('ZRANK', board, redis.call('HGET', best, position) or '') or 0
  start = math.max(0, math.min(rank - math.floor(limit / 2), total - limit))
else
  start = tonumber(position) - 1
end
local rows = redis.call('ZRANGE', board, start, start + limit - 1)
return {redis.call('HGET', generations, pointer), total, start, rows}
