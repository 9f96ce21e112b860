#!lua flags=allow-oom
-- Renews a worker's lease, and lists the workers whose lease holds. ARGV: worker, lease in ms.
-- The next heartbeat makes up for a lost one, so it is not worth an fsync.
redis.set_repl(redis.REPL_REPLICA)
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
-- A lease that ends far later than a new one was taken before the clock was set back.
redis.call('ZREMRANGEBYSCORE', KEYS[1], now + 2 * ARGV[2], '+inf')
return redis.call('ZRANGE', KEYS[1], 0, -1)
