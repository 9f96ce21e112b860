#!lua flags=allow-oom
-- Sets a key if it still has the value that was read. ARGV: that value or "", and the new one.
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2])
return 1
