#!lua
-- Writes to the store's meta hash, unless another restore has taken the store meanwhile.
-- ARGV: the ticket's field, the ticket or "" for no restore, the command, and its arguments.
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
redis.call(ARGV[3], KEYS[1], unpack(ARGV, 4))
return 1
