-- Webhook calls that are still to be made. Each owner's are listed by the time at which they are
-- due, so that one owner's slow receiver delays nobody else.

local function calls_key(name) return owned(owner_of(name), 'webhooks') end

-- A claimed call stays listed, due again later, in case its sender dies.
function commands.claim_webhooks(a)
  local claimed = {}
  for _, owner in ipairs(call('SMEMBERS', 'coterie:webhook-owners')) do
    local calls, room = owned(owner, 'webhooks'), a.per_owner - (a.calling[owner] or 0)
    for _, name in ipairs(call('ZRANGE', calls, '-inf', now, 'BYSCORE', 'LIMIT', 0, room)) do
      call('ZADD', calls, now + a.patience, name)
      call('HINCRBY', 'coterie:webhook:' .. name, 'attempts', 1)
      local delivery = fields('coterie:webhook:' .. name)
      delivery.name = name
      table.insert(claimed, delivery)
    end
  end
  return claimed
end

function commands.postpone_webhook(a)
  call('ZADD', calls_key(a.name), 'XX', now + a.delay, a.name)
end

function commands.close_webhook(a)
  local owner = owner_of(a.name)
  if call('ZREM', calls_key(a.name), a.name) == 0 then return end
  if call('EXISTS', calls_key(a.name)) == 0 then call('SREM', 'coterie:webhook-owners', owner) end
  call('DEL', 'coterie:webhook:' .. a.name)
  count('webhooks:' .. a.state)
  local job = job_key(owner, a.name:match('/(.*)'))
  if call('EXISTS', job) == 1 then call('HSET', job, 'webhook', a.state) end
end
