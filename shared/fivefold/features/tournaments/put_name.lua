#!lua flags=allow-oom
-- Writes a tournament's name, and logs that in the same step. A full store must still erase one.
local names, log = unpack(KEYS)
local field, name, tournament = unpack(ARGV)
redis.call('HSET', names, field, name)
redis.call('XADD', log, '0-*', 'e', tournament)
