-- Webhook calls that are still to be made, by the time at which each is due.

local WEBHOOKS = 'coterie:webhooks'

-- A claimed call stays listed, due again later, in case its sender dies.
function commands.claim_webhooks(a)
  local claimed = {}
  for i, name in ipairs(call('ZRANGE', WEBHOOKS, '-inf', now, 'BYSCORE', 'LIMIT', 0, a.limit)) do
    call('ZADD', WEBHOOKS, now + a.patience, name)
    call('HINCRBY', 'coterie:webhook:' .. name, 'attempts', 1)
    claimed[i] = fields('coterie:webhook:' .. name)
    claimed[i].name = name
  end
  return claimed
end

function commands.postpone_webhook(a) call('ZADD', WEBHOOKS, 'XX', now + a.delay, a.name) end

function commands.close_webhook(a)
  if call('ZREM', WEBHOOKS, a.name) == 0 then return end
  call('DEL', 'coterie:webhook:' .. a.name)
  count('webhooks:' .. a.state)
  local job = job_key(owner_of(a.name), a.name:match('/(.*)'))
  if call('EXISTS', job) == 1 then call('HSET', job, 'webhook', a.state) end
end
