#!lua flags=allow-oom
-- Stores a worker's report, drops those of workers with no lease, and gives the latest ticket.
-- The next heartbeat makes up for a lost one, so it is not worth an fsync.
local reports, leases, ticket = unpack(KEYS)
redis.set_repl(redis.REPL_REPLICA)
redis.call('HSET', reports, ARGV[1], ARGV[2])
for _, worker in ipairs(redis.call('HKEYS', reports)) do
  if not redis.call('ZSCORE', leases, worker) then redis.call('HDEL', reports, worker) end
end
return redis.call('GET', ticket)
