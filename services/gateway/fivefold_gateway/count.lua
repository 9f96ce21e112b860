#!lua flags=allow-oom
-- Adds to rate counters. ARGV: the window in ms, then an amount for each key.
-- Gives each counter's total and the ms left in its window.
-- A counter that a restart loses does no harm, so it is not worth an fsync.
redis.set_repl(redis.REPL_REPLICA)
local counters = {}
for key = 1, #ARGV - 1 do
  local total = redis.call('INCRBY', KEYS[key], ARGV[key + 1])
  -- LT also shortens a window that began before the clock was set back.
  redis.call('PEXPIRE', KEYS[key], ARGV[1], 'LT')
  counters[key] = {total, redis.call('PTTL', KEYS[key])}
end
return counters
