local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses
local rig = t.rig
local k = dps.kernel

-- Smooth ones only: at a step, 32 bits and 64 may rightly land on different sides.
local operations = {
  function(a, b)
    return a + b
  end,
  function(a, b)
    return a - b
  end,
  function(a, b)
    return k.clamp(a * b, -9, 9)
  end,
  function(a, b)
    return a / (1 + b ^ 2)
  end,
  function(a)
    return -a
  end,
  function(a)
    return k.sin(a)
  end,
  function(a)
    return k.cos(a)
  end,
  function(a)
    return k.tan(k.sin(a))
  end,
  function(a, b)
    return k.atan(a, 1 + k.abs(b))
  end,
  function(a)
    return k.exp(-k.abs(a))
  end,
  function(a)
    return k.log(1 + a * a)
  end,
  function(a)
    return k.sqrt(1 + k.abs(a))
  end,
  function(a, b)
    return (1.5 + k.sin(a)) ^ k.cos(b)
  end,
  function(a, b)
    return k.min(a, b, 3)
  end,
  function(a, b)
    return k.max(a, b)
  end,
  function(a, b, c)
    return k.mix(a, b, k.smoothstep(-2, 2, c))
  end,
  function(a, b)
    return k.select(k.lt(a, b), a, b)
  end,
  function(a)
    return (2 + k.sin(a)) ^ -3
  end,
  function(a, b, c)
    return k.noise(a / 4, b / 4, c / 4)
  end,
}

local arithmetic = {
  operations[1],
  operations[2],
  function(a)
    return 0.5 * a
  end,
  function(a)
    return a / 3
  end,
  function(a, b)
    return a * k.sin(b)
  end,
  function(a, b)
    return a / (2 + k.cos(b))
  end,
}

case("random kernels agree with the same function run as plain Lua", function()
  math.randomseed(2)
  local fields = { "x", "y", "z", "vx", "vy", "vz", "size", "user", "r", "rotation" }
  for trial = 1, 300 do
    local plan = {}
    local outputs = {}
    local constant = math.random()
    -- Plain arithmetic on the motion is done in place, so half the trials are nothing else.
    local plain = trial > 150
    local pool = plain and arithmetic or operations
    for n = 1, math.random(plain and 8 or 25) do
      local known = #fields + 3 + n - 1
      plan[n] = { pool[math.random(#pool)], math.random(known), math.random(known), math.random(known) }
    end
    for _ = 1, plain and 8 or 4 do
      outputs[fields[math.random(plain and 6 or #fields)]] = math.random(plain and #fields or 1, #fields + 3 + #plan)
    end
    local function body(p, dt, u)
      local values = { dt, u.gain, constant }
      for _, field in ipairs(fields) do
        values[#values + 1] = p[field]
      end
      for _, step in ipairs(plan) do
        values[#values + 1] = step[1](values[step[2]], values[step[3]], values[step[4]])
      end
      for field, index in pairs(outputs) do
        p[field] = values[index]
      end
    end
    local function flat(handle)
      local p = dps.Get(handle)
      p.x, p.y, p.z = table.unpack(p.position)
      p.vx, p.vy, p.vz = table.unpack(p.velocity)
      p.r = p.color[1]
      return p
    end

    local r = rig()
    local wanted = {}
    r:add("Kernel", body, { gain = 1.25 })
    dps.PositionDev(2, 2, 2)
    dps.VelocityDev(2, 2, 2)
    dps.Rotationf(0, 2)
    dps.Sizef(1, trial % 2)
    r:add("Particles", 19)
    for handle in dps.Each(r.ps) do
      local p = flat(handle)
      body(p, 0.5, { gain = 1.25 })
      p.x = p.x + p.vx / 2
      p.y = p.y + p.vy / 2
      p.z = p.z + p.vz / 2
      wanted[handle] = p
    end
    r:step(0.5)
    for handle, want in pairs(wanted) do
      local got = flat(handle)
      for _, field in ipairs(fields) do
        expect(got[field], want[field], 2e-4)
      end
    end
  end
end)

case("steps, logic and remainders follow Lua's", function()
  local function body(p)
    p.vx, p.vy = p.x % -3 + p.x // 2, k.floor(p.x / 4)
    p.vz = k.select(k.either(k.both(k.ge(p.x, 1), k.negate(k.eq(p.x, 2))), k.le(p.x, -4)), 1, 0)
  end
  local r = rig()
  r:add("Kernel", body)
  for x = -5, 5, 0.5 do
    local handle = r:launch({ x, 0, 0 })
    local want = { x = x }
    body(want)
    r:step()
    expect({ dps.GetVelocity(handle) }, { want.vx, want.vy, want.vz }, 0)
  end
end)

case("age, lifetime, spin and a handle in user survive being written", function()
  local r = rig()
  r:add("Kernel", function(p, _, u)
    p.spin = u.rates[2]
    p.lifetime = 2
    p.user = k.select(k.gt(p.age, 99), 0, p.user)
    p.age = k.max(p.age, 1)
  end, { rates = { 0, 10, 0 } })
  dps.Userf(2 ^ 50 + 1)
  dps.Rotationf(5)
  local p = r:launch({ 0, 0, 0 })
  r:run(0.5)
  expect({ dps.Get(p).age, dps.Get(p).rotation, dps.Get(p).user }, { 1.5, 10, 2 ^ 50 + 1 }, 1e-3)
  r:run(0.5)
  expect(dps.IsAlive(p), false)
end)

case("random numbers are new for each call, particle and step", function()
  local r = rig()
  r:add("Kernel", function(p)
    p.user = p.user + k.normal() - k.normal()
    p.size = k.random()
  end)
  r:add("Particles", 5000)
  r:run(8 / 60)
  expect(
    r:spread(function(p)
      return p.user
    end),
    { 0, 4 },
    0.15
  )
  expect(
    r:spread(function(p)
      return p.size
    end),
    { 0.5, math.sqrt(1 / 12) },
    0.015
  )
end)

case("NaN loses a particle, and dead kills one with its callback", function()
  local r = rig()
  local deaths = 0
  r:add("Kernel", function(p)
    p.size = k.sqrt(p.x)
    p.dead = k.gt(p.x, 1)
  end)
  dps.DieFunc(function()
    deaths = deaths + 1
  end)
  for x = -1, 2 do
    r:launch({ x, 0, 0 })
  end
  r:step()
  expect({ dps.Count(r.ps), deaths }, { 2, 1 })
end)

case("what cannot be recorded names the call to use", function()
  local r = rig()
  local kept = nil
  local function refused(text, body)
    refuses(text, r.add, r, "Kernel", body, { gain = 1 })
  end
  refused("dps.kernel.lt or gt", function(p)
    return p.x > 1
  end)
  refused("dps.kernel.eq", function(p)
    return p.x == p.y
  end)
  refused("dps.kernel.sqrt", function(p)
    return math.sqrt(p.x)
  end)
  refused("did you mean 'gain'", function(_, _, u)
    return u.gains
  end)
  refused("only be read", function(p)
    p.time = 0
  end)
  refused("only dps.kernel", function(p)
    kept = p.x
    dps.GetTime()
  end)
  refused("inside the kernel function that made it", function(p)
    p.y = kept
  end)
  expect(dps.Count(r.fs), 0)
end)
