#!lua flags=allow-oom
-- The steps by which a board is packed and unpacked. Each gives 1, or 0 if it has lost its turn.
local boards, packed, packing, parts, hidden, board, best, tally = unpack(KEYS, 1, 8)
local step, name, copy = unpack(ARGV, 1, 3)

if step == 'begin' then
  if redis.call('SISMEMBER', boards, name) == 0 then return 0 end
  if redis.call('HEXISTS', packed, name) == 1 then return 0 end
  -- `project.lua` deletes this field whenever it writes to the board.
  redis.call('HSET', packing, name, copy)
elseif step == 'pack' then
  if redis.call('HGET', packing, name) ~= copy then return 0 end
  for n = 5, #ARGV, 2 do redis.call('HSET', parts, ARGV[n], ARGV[n + 1]) end
  redis.call('HSET', packed, name, ARGV[4])
  redis.call('HDEL', packing, name)
  redis.call('SREM', boards, name)
  redis.call('UNLINK', board, best, tally)
elseif (redis.call('HGET', packed, name) or ''):sub(1, #copy) ~= copy then
  return 0
elseif step == 'fill' then
  -- Listed from the first part on, so that a ban reaches the rows that are back already.
  redis.call('SADD', boards, name)
  for _, row in ipairs(cjson.decode(ARGV[4])) do
    local player = row:match('[^:]*$')
    redis.call('HSET', best, player, row)
    if redis.call('SISMEMBER', hidden, player) == 0 then redis.call('ZADD', board, 0, row) end
  end
  for _, one in ipairs(cjson.decode(ARGV[5])) do
    redis.call('HSET', tally, one:match('[^:]*$'), one)
  end
elseif step == 'unpack' then
  for n = 4, #ARGV do redis.call('HDEL', parts, ARGV[n]) end
  redis.call('HDEL', packed, name)
end
return 1
