local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses
local rig = t.rig

case("a bad call names the line, function, parameter, expectation and value", function()
  local _, problem = pcall(function()
    return dps.Massf(-2)
  end)
  expect(problem, "state.lua:9: Massf: mass: expected a number above 0, got -2")
  refuses("Position3f: z: expected a number, got nothing", dps.Position3f, 1, 2)
  refuses('x: expected a number, got the string "1"', dps.Position3f, "1", 2, 3)
  refuses("argument 4: expected at most 3 arguments, got 4", dps.Position3f, 1, 2, 3, 4)
  refuses("finite in 32 bits, got 1e39", dps.Userf, 1e39)
  refuses("n: expected a whole number of 0 or more, got 1.5", dps.NewParticles, 1.5)
  refuses("dps.NORMAL, dps.UNIFORM", dps.Distribution, dps.KILL)
  refuses("which is a force set", dps.IterateParticles, dps.GenForceSet())
  refuses("did you mean 'dps.NewGravity'?", function()
    return dps.dpsNewGravity
  end)
  refuses("did you mean 'velocity'?", dps.Set, rig():launch({ 0, 0, 0 }), { velocty = { 1, 2, 3 } })
end)

case("only one set of a kind is open", function()
  local first, second = dps.GenForceSet(2)
  dps.NewForceSet(first)
  refuses("already open, since state.lua:27", dps.NewForceSet, second)
  dps.EndForceSet()
  refuses("call NewForceSet first", dps.NewDamping, 1)
end)

case("deviations follow the distribution that was current when they were set", function()
  local r = rig()
  dps.PositionDev(2, 0, 0)
  dps.Distribution(dps.UNIFORM)
  dps.VelocityDev(3, 0, 0)
  r:add("Particles", 8000)
  expect(
    r:spread(function(p)
      return p.position[1]
    end),
    { 0, 2 },
    0.06
  )
  expect(
    r:spread(function(p)
      return p.velocity[1]
    end),
    { 0, math.sqrt(3) },
    0.06
  )
end)

case("deviation never gives a value out of range", function()
  local r = rig()
  dps.Massf(1, 5)
  dps.Lifetimef(1, 5)
  dps.Sizef(1, 5)
  dps.Agef(0, 5)
  dps.RGBADev(5, 5, 5, 5)
  dps.BrightnessDev(5)
  r:add("Particles", 500)
  for handle in dps.Each(r.ps) do
    local p = dps.Get(handle)
    assert(p.mass > 0 and p.lifetime > 0 and p.size >= 0 and p.age >= 0)
    assert(math.min(table.unpack(p.color)) >= 0 and p.color[4] <= 1)
  end
end)

case("a particle dies in the very step that reaches its lifetime", function()
  for _, steps in ipairs({ 1, 6, 27, 6006 }) do
    local r = rig()
    dps.Lifetimef(steps / 60)
    local p = r:launch({ 0, 0, 0 })
    r:run((steps - 1) / 60)
    expect(dps.IsAlive(p), true)
    r:step()
    expect(dps.IsAlive(p), false)
  end
end)

case("Set changes what it names, and Get gives it back", function()
  local r = rig()
  dps.Spinf(90)
  local p = r:launch({ 0, 0, 0 })
  r:run(1)
  dps.Set(p, { spin = -30, age = 5, user = p, lifetime = 7 })
  r:run(1)
  local got = dps.Get(p)
  expect({ got.rotation, got.age, got.lifetime }, { 60, 6, 7 }, 1e-4)
  expect(got.user, p, 0)
  dps.Set(p, { lifetime = false })
  r:run(2)
  expect(dps.Get(p).lifetime, nil)
  local source = r:add("Disc", 0, 0.1, 0, 0, 1, 0, 0, 1, dps.SOURCE, 0.7, 1, 0)
  dps.Set(source, dps.Get(source))
  expect({ dps.Get(source).rate, dps.Get(source).center[2], dps.Get(source).action }, { 0.7, 0.1, dps.SOURCE }, 0)
end)

case("Each skips what goes and what comes", function()
  local r = rig()
  local seen = {}
  local a = r:launch({ 0, 0, 0 })
  local b = r:launch({ 0, 0, 0 })
  local c = r:launch({ 0, 0, 0 })
  for p in dps.Each(r.ps) do
    seen[#seen + 1] = p
    if p == a then
      dps.Remove(b)
    end
    dps.Remove(p)
    r:add("Particles", 600)
  end
  expect(seen, { a, c }, 0)
end)

case("callbacks run oldest first, impacts before death", function()
  local r = rig()
  local log = {}
  r:add("Plane", 0, 0, 0, 0, 1, 0, dps.COLLIDE, 0, 1, 0)
  dps.CollideFunc(function(p)
    log[#log + 1] = "hit" .. dps.Get(p).user
  end)
  dps.DieFunc(function(p)
    log[#log + 1] = "die" .. dps.Get(p).user
  end)
  dps.Lifetimef(0.5)
  for user, height in ipairs({ 0.9, 5, 0.1 }) do
    dps.Userf(user)
    r:launch({ 0, height, 0 }, { 0, -1, 0 })
  end
  r:step(1)
  expect(log, { "hit1", "die1", "die2", "hit3", "die3" })
end)

case("a callback has a scope of its own, and may do anything but iterate", function()
  local r = rig()
  local other = dps.GenParticleSystem()
  dps.MaxParticles(r.ps, 1)
  dps.DieFunc(function(_, ps, fs)
    refuses("may not iterate", dps.IterateParticles, other)
    dps.Remove(fs)
    dps.NewParticleSystem(ps)
    assert(dps.NewParticle(), "the dead made no room")
    dps.EndParticleSystem()
  end)
  dps.Sizef(3)
  dps.Kill(r:launch({ 1, 2, 3 }))
  dps.NewParticleSystem(other)
  r:step()
  expect(dps.Get(dps.NewParticle()).size, 3)
  local child = dps.Get(dps.Each(r.ps)())
  expect({ dps.Count(other), child.size, table.unpack(child.position) }, { 1, 0.1, 1, 2, 3 })
end)

case("one failing callback does not rob the others", function()
  local r = rig()
  local deaths = 0
  dps.DieFunc(function()
    deaths = deaths + 1
    error({ deaths })
  end)
  dps.Lifetimef(0.01)
  r:add("Particles", 3)
  local _, raised = pcall(r.step, r)
  r:step()
  expect({ raised[1], deaths, dps.Count(r.ps) }, { 1, 3, 0 })
end)

case("a callback that clears or removes its system ends the rest", function()
  for _, wipe in ipairs({ dps.Clear, dps.Remove }) do
    local r = rig()
    local deaths = 0
    dps.DieFunc(function(_, ps)
      deaths = deaths + 1
      wipe(ps)
    end)
    dps.Lifetimef(0.01)
    r:add("Particles", 2000)
    r:step()
    expect(deaths, 1)
  end
end)

case("a fresh callback for each burst does not pile up", function()
  local r = rig()
  local closures = setmetatable({}, { __mode = "k" })
  dps.Lifetimef(0.05)
  for n = 1, 2000 do
    local callback = function()
      return n
    end
    closures[callback] = true
    dps.DieFunc(callback)
    r:add("Particles", 5)
    r:step()
  end
  collectgarbage()
  local left = 0
  for _ in pairs(closures) do
    left = left + 1
  end
  assert(left < 400, left .. " are still held")
end)

case("what stops being finite is removed, and harms no other", function()
  local r = rig()
  r:add("Gravitate", 1, 1)
  r:add("MatchVelocity", 1, 1)
  r:add("Follow", 1, 1)
  local wild = r:launch({ 3e38, 0, 0 }, { 3e38, 0, 0 })
  local tame = r:launch({ 0, 0, 0 })
  r:step(1)
  expect({ dps.IsAlive(wild), dps.IsAlive(tame) }, { false, true })
end)
