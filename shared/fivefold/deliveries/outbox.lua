#!lua flags=allow-oom
-- The steps of one receiver's outbox. It is bounded, and must drain in a full store too.
local queue, later, failed, recent, checkpoints, state = unpack(KEYS)
local step, group, field = unpack(ARGV, 1, 3)
local most_waiting, now = tonumber(ARGV[4]), tonumber(ARGV[5])
local first_arg, probe_ms, per_step = 6, 60000, 500

local function room() return most_waiting - redis.call('XLEN', queue) - redis.call('ZCARD', later) end
local function make_all_due() return redis.call('ZUNIONSTORE', later, 1, later, 'WEIGHTS', 0) end

local steps = {}

function steps.prepare()
  redis.pcall('XGROUP', 'CREATE', queue, group, 0, 'MKSTREAM')
end

function steps.push(log, after, checkpoint)
  local found = redis.call('HGET', checkpoints, log)
  if found and found ~= after then return found end
  local count = #ARGV - first_arg - 2
  if count > 0 and count > room() then return 'full' end
  for message = first_arg + 3, #ARGV do redis.call('XADD', queue, '*', field, ARGV[message]) end
  if log ~= '' then redis.call('HSET', checkpoints, log, checkpoint) end
end

function steps.put_off(message, wait)
  if room() > 0 then redis.call('ZADD', later, now + wait, message) end
end

function steps.settle(before, after, brief, entry, has_failed, outcome, wait, most_failed, kept, outage)
  -- Another process may have settled it, or its receiver may have been removed.
  local held = entry == '' and redis.call('ZREM', later, before) or redis.call('XDEL', queue, entry)
  if held == 0 then return end
  redis.call('LPUSH', recent, brief)
  redis.call('LTRIM', recent, 0, kept - 1)
  if outcome == 'later' then redis.call('ZADD', later, now + wait, after) end
  if outcome == 'failed' then
    redis.call('ZADD', failed, now, after)
    redis.call('ZREMRANGEBYRANK', failed, 0, -most_failed - 1)
  end
  if has_failed == '1' then
    redis.call('HINCRBY', state, 'failures', 1)
  else
    local failures = tonumber(redis.call('HGET', state, 'failures') or 0)
    -- One that only throttles seems to be back again and again.
    local back_at = tonumber(redis.call('HGET', state, 'back_at') or 0)
    if failures >= tonumber(outage) and math.abs(now - back_at) > probe_ms then
      redis.call('HSET', state, 'back_at', now)
      make_all_due()
    end
    redis.call('HDEL', state, 'failures')
  end
end

function steps.requeue_due()
  local due = redis.call('ZRANGE', later, '-inf', now, 'BYSCORE', 'LIMIT', 0, per_step)
  -- A full outbox takes nothing new, so nothing else would show soon that the receiver is back.
  local probed_at = tonumber(redis.call('HGET', state, 'probed_at') or 0)
  if #due == 0 and room() < per_step and math.abs(now - probed_at) > probe_ms then
    due = redis.call('ZRANGE', later, 0, 0)
    redis.call('HSET', state, 'probed_at', now)
  end
  for _, message in ipairs(due) do
    redis.call('XADD', queue, '*', field, message)
    redis.call('ZREM', later, message)
  end
end

function steps.retry()
  local revived = redis.call('ZPOPMIN', failed, math.max(0, room()))
  for place = 1, #revived, 2 do
    local message = cjson.decode(revived[place])
    message.tries, message.tried_at, message.first_tried_at = nil, nil, nil
    redis.call('ZADD', later, 0, cjson.encode(message))
  end
  return make_all_due()
end

return steps[step](unpack(ARGV, first_arg, math.min(#ARGV, first_arg + 9))) or false
