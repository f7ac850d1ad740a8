-- What the Lua tests share. Each case prints "ok NAME" or "FAIL NAME: why".

local testing = {}

function testing.case(name, body)
  dps.LoadDefaults()
  dps.TimeIncrementf(1 / 60)
  local passed, problem = pcall(body)
  pcall(dps.EndParticleSystem)
  pcall(dps.EndForceSet)
  pcall(dps.EndObjectSet)
  print(passed and "ok " .. name or ("FAIL %s: %s"):format(name, problem))
end

local function show(value)
  if type(value) ~= "table" then
    return tostring(value)
  end
  local parts = {}
  for i, part in ipairs(value) do
    parts[i] = tostring(part)
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- Numbers are compared within the tolerance, and anything else exactly. Lists go item by item.
function testing.expect(got, want, tolerance)
  local gots = type(want) == "table" and got or { got }
  local wants = type(want) == "table" and want or { want }
  for i = 1, math.max(#gots, #wants, 1) do
    local a = gots[i]
    local b = wants[i]
    if not (a == b or type(a) == "number" and type(b) == "number" and math.abs(a - b) <= (tolerance or 1e-5)) then
      error(("got %s, want %s"):format(show(got), show(want)), 2)
    end
  end
end

-- The call must raise a string that has `text` in it.
function testing.refuses(text, call, ...)
  local passed, problem = pcall(call, ...)
  if passed or type(problem) ~= "string" or not problem:find(text, 1, true) then
    error(("want an error with %q, got %s"):format(text, passed and "none" or problem), 2)
  end
end

function testing.length(x, y, z)
  return math.sqrt(x * x + y * y + z * z)
end

function testing.direction()
  local x = dps.kernel.normal()
  local y = dps.kernel.normal()
  local z = dps.kernel.normal()
  local size = testing.length(x, y, z)
  return { x / size, y / size, z / size }
end

-- A particle system with a force set and an object set of its own.
local Rig = {}
Rig.__index = Rig

function testing.rig()
  return setmetatable({ ps = dps.GenParticleSystem(), fs = dps.GenForceSet(), os = dps.GenObjectSet() }, Rig)
end

-- rig:add("Gravity", 0, -10, 0) makes a force, an object or particles.
function Rig:add(what, ...)
  dps.NewParticleSystem(self.ps)
  dps.NewForceSet(self.fs)
  dps.NewObjectSet(self.os)
  local made, result = pcall(dps["New" .. what], ...)
  dps.EndParticleSystem()
  dps.EndForceSet()
  dps.EndObjectSet()
  if not made then
    error(result, 0)
  end
  return result
end

function Rig:launch(position, velocity)
  dps.Position3f(table.unpack(position))
  dps.Velocity3f(table.unpack(velocity or { 0, 0, 0 }))
  return self:add("Particle")
end

function Rig:run(seconds, rate, after_each)
  rate = rate or 60
  dps.TimeIncrementf(1 / rate)
  for _ = 1, math.floor(seconds * rate + 0.5) do
    dps.IterateParticles(self.ps, self.fs, self.os)
    if after_each then
      after_each()
    end
  end
end

function Rig:step(dt)
  self:run(dt or 1 / 60, 1 / (dt or 1 / 60))
end

-- The mean and the standard deviation of measure(properties) over the particles.
function Rig:spread(measure)
  local values = {}
  local mean = 0
  local variance = 0
  for p in dps.Each(self.ps) do
    values[#values + 1] = measure(dps.Get(p))
  end
  for _, value in ipairs(values) do
    mean = mean + value / #values
  end
  for _, value in ipairs(values) do
    variance = variance + (value - mean) ^ 2 / #values
  end
  return { mean, math.sqrt(variance) }
end

return testing
