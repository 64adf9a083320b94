#!lua
-- Decides a batch of purchases, each all or nothing, and appends those that pass to the stream, as
-- one record. A script cannot roll back, so everything is decided before anything is written.
--
-- KEYS: 1 the sale's state, 2 its buyers' counts, 3 the order ids seen, 4 the stream
--   Each call names its key as KEYS[n], because some hosted Clusters refuse a key in a variable.
-- ARGV[1]: JSON, a `Call` of take.rs. Purchase n is element n of each of its lists but `baskets`.
-- ARGV[2]: a JSON list of what the stream is to keep of each purchase
-- Returns false if the gate is not loaded, else {record id or "", verdicts}.

-- A negative verdict is a cooldown, with that many milliseconds left.
local PASSED, SEEN, REFUSED, AT_LIMIT, FULL = 0, 1, 2, 3, 4

local stored = redis.call('GET', KEYS[1])
if not stored then return false end
local state = cjson.decode(stored)
local call = cjson.decode(ARGV[1])
local sale = state.sale
local now = call.now
-- The units of each item that are in the stream. Every release knows the field by this name.
local pending = state.queued
-- A released origin syncs no products, and counts none for a buyer. The ledger keeps the limit.
local product_of = sale.product_of
local is_open = not sale.paused and now >= sale.starts and now < sale.ends

local was_seen = redis.call('ZMSCORE', KEYS[3], unpack(call.ids))
local stored_buyers = redis.call('HMGET', KEYS[2], unpack(call.buyers))
-- A buyer's counts are JSON, here as in Redis.
local changed_buyers, passed_ids = {}, {}

-- The buyer's units of each product that has a limit, with these lines. Nil if that passes one.
local function products_after(buyer, lines)
  local counts = {}
  for id, units in pairs(buyer.products or {}) do
    counts[id] = units
  end
  for _, line in ipairs(lines) do
    local product = product_of[line[1]]
    if product then
      counts[product.id] = (counts[product.id] or 0) + line[2]
      if counts[product.id] > product.limit then return nil end
    end
  end
  return counts
end

local function check(buyer, lines)
  local units, is_short = buyer.units, false
  for _, line in ipairs(lines) do
    local sku, quantity = line[1], line[2]
    local item = sale.items[sku]
    if not item then return REFUSED end
    if item.limit and (buyer.items[sku] or 0) + quantity > item.limit then return AT_LIMIT end
    if item.free and item.free - (pending[sku] or 0) < quantity then
      is_short = true
    end
    units = units + quantity
  end
  if units > sale.limit then return AT_LIMIT end
  if product_of and not products_after(buyer, lines) then return AT_LIMIT end
  if is_short then return REFUSED end
  if state.queued_count >= call.max_pending then return FULL end
  return PASSED
end

local verdicts, taken, passed, seen_arguments = {}, {}, {}, {}
-- What a new buyer's counts come to after each basket. Most buyers are new and want the same.
local first_counts = {}

local function decide(n)
  local id, name, basket = call.ids[n], call.buyers[n], call.basket_of[n]
  if was_seen[n] or passed_ids[id] then return SEEN end
  if not is_open then return REFUSED end
  local counts = changed_buyers[name] or stored_buyers[n]
  local buyer = counts and cjson.decode(counts) or { units = 0, items = {} }
  if sale.cooldown_ms > 0 and buyer.last_id ~= id then
    if buyer.last_at and now < buyer.last_at + sale.cooldown_ms then
      return now - buyer.last_at - sale.cooldown_ms
    end
    buyer.last_id, buyer.last_at = id, now
    counts = cjson.encode(buyer)
    changed_buyers[name] = counts
  end
  local lines = call.baskets[basket]
  local verdict = check(buyer, lines)
  if verdict ~= PASSED then return verdict end

  if product_of then
    buyer.products = products_after(buyer, lines)
  end
  for _, line in ipairs(lines) do
    local sku, quantity = line[1], line[2]
    pending[sku] = (pending[sku] or 0) + quantity
    taken[sku] = (taken[sku] or 0) + quantity
    buyer.units = buyer.units + quantity
    if sale.items[sku].limit then
      buyer.items[sku] = (buyer.items[sku] or 0) + quantity
    end
  end
  if counts then
    changed_buyers[name] = cjson.encode(buyer)
  else
    first_counts[basket] = first_counts[basket] or cjson.encode(buyer)
    changed_buyers[name] = first_counts[basket]
  end
  state.queued_count = state.queued_count + 1
  passed_ids[id] = true
  passed[#passed + 1] = n
  seen_arguments[2 * #passed - 1], seen_arguments[2 * #passed] = call.expiries[n], id
  return PASSED
end

-- The list in ARGV[2], without those that have not passed.
local function passed_purchases()
  if #passed == #call.ids then return ARGV[2] end
  local parts = {}
  for index, n in ipairs(passed) do
    parts[index] = string.sub(ARGV[2], (call.ends[n - 1] or 0) + 2, call.ends[n])
  end
  return '[' .. table.concat(parts, ',') .. ']'
end

for n = 1, #call.ids do
  verdicts[n] = decide(n)
end

local record = ''
if #passed > 0 then
  record = redis.call('XADD', KEYS[4], '*',
    'units', cjson.encode(taken),
    'count', #passed,
    'purchases', passed_purchases())
  redis.call('ZADD', KEYS[3], unpack(seen_arguments))
  redis.call('SET', KEYS[1], cjson.encode(state), 'KEEPTTL')
  redis.call('PEXPIRE', KEYS[4], call.ttl_ms)
  redis.call('PEXPIRE', KEYS[3], call.ttl_ms)
end
local buyer_arguments = {}
for name, counts in pairs(changed_buyers) do
  buyer_arguments[#buyer_arguments + 1] = name
  buyer_arguments[#buyer_arguments + 1] = counts
end
if #buyer_arguments > 0 then
  redis.call('HSET', KEYS[2], unpack(buyer_arguments))
  redis.call('PEXPIRE', KEYS[2], call.ttl_ms)
end
return { record, verdicts }
