#!lua
-- Queues a parcel of commands, unless the queue is too long. ARGV: limit, count, parcel.
if redis.call('XLEN', KEYS[1]) >= tonumber(ARGV[1]) then
  return 0
end
redis.call('XADD', KEYS[1], '*', 'n', ARGV[2], 'p', ARGV[3])
return 1
