#!lua flags=allow-oom
-- One command on one key. ARGV: the command, and what follows the key.
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
