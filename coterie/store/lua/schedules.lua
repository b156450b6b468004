-- Schedules. Any API process may fire one: it does so by moving `next_at` on from the value that
-- it read, in the same step that submits the job, so only the first succeeds.

local DUE = 'coterie:schedules'

local function schedule_key(owner, id) return owned(owner, 'schedule:' .. id) end

function commands.describe_schedule(a)
  local schedule = pick(schedule_key(a.owner, a.id), {
    'cron', 'timezone', 'graph', 'next_at', 'created_at', 'last_job', 'last_success', 'last_error',
  })
  if not schedule.cron then
    refuse('not-found', 'There is no schedule ' .. cjson.encode(a.id) ..
      '. GET /v1/schedules lists yours.')
  end
  schedule.id, schedule.owner = a.id, a.owner
  schedule.spec = brief_spec(schedule_key(a.owner, a.id))
  return schedule
end

function commands.create_schedule(a, spec)
  if call('ZCARD', owned(a.owner, 'schedules')) >= limits.schedules then
    refuse('too-many', string.format('You have %d schedules, which is the limit. ' ..
      'Delete one, or raise COTERIE_MAX_SCHEDULES.', limits.schedules))
  end
  local previous = a.previous and find_job(a.owner, a.previous)
  check_room(a.owner, #spec + OVERHEAD, #spec, NEW_WORK)
  local item = 'schedule:' .. a.id
  set_fields(owned(a.owner, item), {
    cron = a.cron, timezone = a.timezone, next_at = a.next_at, graph = a.graph, spec = spec,
    created_at = now,
  })
  record_size(a.owner, item, #spec + OVERHEAD)
  hold(a.owner, item, 'itself', FOREVER)
  if a.graph then hold(a.owner, 'graph:' .. a.graph, item, FOREVER) end
  if previous then keep_for_schedule(a.owner, previous, a.id) end
  call('ZADD', owned(a.owner, 'schedules'), next_number(), a.id)
  call('ZADD', DUE, a.next_at, a.owner .. '/' .. a.id)
  return commands.describe_schedule(a)
end

function commands.list_schedules(a)
  local schedules = {}
  for i, id in ipairs(call('ZRANGE', owned(a.owner, 'schedules'), 0, -1)) do
    schedules[i] = commands.describe_schedule({ owner = a.owner, id = id })
  end
  return schedules
end

function commands.delete_schedule(a)
  local schedule, item = commands.describe_schedule(a), 'schedule:' .. a.id
  release_last_success(a.owner, a.id)
  if schedule.graph then release(a.owner, 'graph:' .. schedule.graph, item) end
  release(a.owner, item, 'itself')
  call('ZREM', owned(a.owner, 'schedules'), a.id)
  call('ZREM', DUE, a.owner .. '/' .. a.id)
end

function commands.due_schedules()
  local due = {}
  for _, name in ipairs(call('ZRANGE', DUE, '-inf', now, 'BYSCORE', 'LIMIT', 0, 100)) do
    local schedule = commands.describe_schedule({ owner = owner_of(name), id = name:match('/(.*)') })
    if call('SISMEMBER', owned(schedule.owner, 'unfinished'), schedule.last_job or '') == 1 then
      -- Two runs from one previous job could give one new ID to different communities.
      call('ZADD', DUE, now + 1000, name)
    else
      schedule.now = now
      table.insert(due, schedule)
    end
  end
  return due
end

-- Submits the job, or records why there is none.
function commands.fire_schedule(a, spec)
  local key = schedule_key(a.owner, a.id)
  if tonumber(call('HGET', key, 'next_at') or 0) ~= a.due_at then return end
  if a.problem then
    call('HSET', key, 'last_error', a.problem)
  else
    submit_job(a, spec)
    call('HSET', key, 'last_job', a.job.id)
    call('HDEL', key, 'last_error')
  end
  call('HSET', key, 'next_at', a.next_at)
  call('ZADD', DUE, a.next_at, a.owner .. '/' .. a.id)
end
