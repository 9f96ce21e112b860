#!lua flags=allow-oom
-- The steps of one receiver's outbox. It is bounded, and must drain in a full store too.
local queue, later, failed, recent, checkpoints, state, paused = unpack(KEYS)
local step, group, field = unpack(ARGV, 1, 3)
local most_waiting, now = tonumber(ARGV[4]), tonumber(ARGV[5])
local first_arg, probe_ms, per_step = 6, 60000, 500
-- After this many failures in a row, a success shows that the receiver is back.
local outage_failures = 10

local function room() return most_waiting - redis.call('XLEN', queue) - redis.call('ZCARD', later) end
local function make_all_due() return redis.call('ZUNIONSTORE', later, 1, later, 'WEIGHTS', 0) end
local function noted(name) return tonumber(redis.call('HGET', state, name) or 0) end

-- False if another process has settled the message, or its receiver has been removed.
local function take_out(entry, message)
  if entry == '' then return redis.call('ZREM', later, message) == 1 end
  redis.call('XACK', queue, group, entry)
  return redis.call('XDEL', queue, entry) == 1
end

local function note_failure(failure)
  redis.call('HINCRBY', state, 'failures', 1)
  redis.call('HSETNX', state, 'failing_since', now)
  redis.call('HSET', state, 'failure', failure)
end

local function forget_failures() redis.call('HDEL', state, 'failures', 'failing_since', 'failure') end

local function note_success()
  -- One that only throttles seems to be back again and again.
  if noted('failures') >= outage_failures and math.abs(now - noted('back_at')) > probe_ms then
    redis.call('HSET', state, 'back_at', now)
    make_all_due()
  end
  forget_failures()
end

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

function steps.take(count, idle_ms)
  local abandoned = redis.call('XAUTOCLAIM', queue, group, group, idle_ms, 0, 'COUNT', count)[2]
  if #abandoned > 0 then return abandoned end
  local new = redis.call('XREADGROUP', 'GROUP', group, group, 'COUNT', count, 'STREAMS', queue, '>')
  return new and new[1][2]
end

function steps.put_back(entry, message)
  if take_out(entry, message) then redis.call('ZADD', later, now, message) end
end

function steps.settle(entry, before, after, brief, kind, failure, hold, place, wait, most_failed, kept)
  if not take_out(entry, before) then return end
  if kind ~= 'dropped' then
    redis.call('LPUSH', recent, brief)
    redis.call('LTRIM', recent, 0, kept - 1)
  end
  if place == 'later' then redis.call('ZADD', later, now + wait, after) end
  if place == 'failed' then
    redis.call('ZADD', failed, now, after)
    redis.call('ZREMRANGEBYRANK', failed, 0, -most_failed - 1)
  end
  if kind == 'delivered' then note_success() end
  if kind == 'failed' then note_failure(failure) end
  -- With nothing left to try, no success would ever end the failing.
  if room() == most_waiting then forget_failures() end
  if kind == 'gone' then redis.call('HSET', state, 'disabled', 1) end
  if hold ~= '0' then
    redis.call('HSET', state, 'held_until', math.max(now + hold, noted('held_until')))
  end
end

function steps.requeue_due()
  if redis.call('EXISTS', paused) == 1 or noted('disabled') == 1 or now < noted('held_until') then
    return
  end
  local due = redis.call('ZRANGE', later, '-inf', now, 'BYSCORE', 'LIMIT', 0, per_step)
  -- A full outbox takes nothing new, so nothing else would show soon that the receiver is back.
  if #due == 0 and room() < per_step and math.abs(now - noted('probed_at')) > probe_ms then
    due = redis.call('ZRANGE', later, 0, 0)
    redis.call('HSET', state, 'probed_at', now)
  end
  for _, message in ipairs(due) do
    redis.call('XADD', queue, '*', field, message)
    redis.call('ZREM', later, message)
  end
end

function steps.retry()
  redis.call('HDEL', state, 'disabled', 'held_until')
  local revived = redis.call('ZPOPMIN', failed, math.max(0, room()))
  for place = 1, #revived, 2 do
    local message = cjson.decode(revived[place])
    message.tries, message.tried_at, message.first_tried_at = nil, nil, nil
    redis.call('ZADD', later, 0, cjson.encode(message))
  end
  return make_all_due()
end

return steps[step](unpack(ARGV, first_arg, math.min(#ARGV, first_arg + 10))) or false
