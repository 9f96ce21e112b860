#!lua flags=allow-oom
-- WAIT covers only what came before this connection's last write, so a reader writes too.
return redis.call('INCR', KEYS[1])
