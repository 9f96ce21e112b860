#!lua flags=no-writes
-- One page of a board, as of one moment: {which is live, total, rows before the page, rows}.
local generations, board, best = unpack(KEYS)
local limit, after, around, pointer = tonumber(ARGV[1]), ARGV[2], ARGV[3], ARGV[4]

local total, start = redis.call('ZCARD', board), 0
if after ~= '' then
  start = redis.call('ZLEXCOUNT', board, '-', '[' .. after)
elseif around ~= '' then
  local rank = redis.call('ZRANK', board, redis.call('HGET', best, around) or '') or 0
  start = math.max(0, math.min(rank - math.floor(limit / 2), total - limit))
end
local rows = redis.call('ZRANGE', board, start, start + limit - 1)
return {redis.call('HMGET', generations, pointer, 'live'), total, start, rows}
