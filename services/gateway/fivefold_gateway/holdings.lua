#!lua flags=allow-oom
-- Changes what an address holds: a sorted set, scored by when each member stops counting.
-- ARGV: the time, how long new members count in ms (0 removes them), and the members.
-- Gives how many were added or removed, and how many there are.
-- A count that a restart loses does no harm, so it is not worth an fsync.
redis.set_repl(redis.REPL_REPLICA)
local held, now, life, changed = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), 0
redis.call('ZREMRANGEBYSCORE', held, '-inf', now)
for at = 3, #ARGV do
  if life == 0 then
    changed = changed + redis.call('ZREM', held, ARGV[at])
  else
    changed = changed + redis.call('ZADD', held, 'NX', now + life, ARGV[at])
  end
end
if life > 0 and redis.call('PTTL', held) < life then redis.call('PEXPIRE', held, life) end
return {changed, redis.call('ZCARD', held)}
