local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses
local rig = t.rig
local length = t.length

for _, rate in ipairs({ 30, 60, 240 }) do
  local function at_rate(name, body)
    case(("%s, at %d steps a second"):format(name, rate), body)
  end

  at_rate("a parabola, less the step's known lag", function()
    local r = rig()
    r:add("Gravity", 0, -6, 0)
    dps.Acceleration3f(0, -4, 0)
    local p = r:launch({ 0, 0, 0 }, { 3, 10, 0 })
    r:run(2, rate)
    expect({ dps.GetPosition(p) }, { 6, -10 / rate, 0 }, 1e-3)
  end)

  at_rate("everything that relaxes", function()
    local r = rig()
    local left = math.exp(-1.5)
    r:add("Wind", 2, 0, 0, 3)
    r:add("TargetSize", 2, 1.5)
    r:add("TargetColor", 0, 0, 0, 0, 1.5)
    dps.Sizef(1)
    dps.Massf(2)
    local heavy = r:launch({ 0, 0, 0 }, { 0, 8, 0 })
    dps.Massf(1)
    local light = r:launch({ 0, 0, 0 })
    r:run(1, rate)
    expect({ dps.GetVelocity(heavy) }, { 2 - 2 * left, 8 * left, 0 }, 1e-4)
    expect(
      { dps.Get(heavy).size, dps.GetColor(heavy), (dps.GetVelocity(light)) },
      { 2 - left, left, 2 - 2 * left ^ 2 },
      1e-4
    )
    for name, arguments in pairs({ Damping = { 1.5 }, TargetVelocity = { 0, 0, 0, 1.5 } }) do
      r = rig()
      r:add(name, table.unpack(arguments))
      local p = r:launch({ 0, 0, 0 }, { 8, 0, 0 })
      r:run(1, rate)
      expect(dps.GetVelocity(p), 8 * left, 1e-4)
    end
  end)

  at_rate("random walks spread alike", function()
    local r = rig()
    r:add("RandomAccel", 2, 0, 0)
    r:add("RandomDisplace", 0, 3, 0)
    r:add("Particles", 3000)
    r:run(1, rate)
    expect(
      r:spread(function(p)
        return p.velocity[1]
      end),
      { 0, 2 },
      0.12
    )
    expect(
      r:spread(function(p)
        return p.position[2]
      end),
      { 0, 3 },
      0.18
    )
  end)

  at_rate("an explosion gives its whole kick once", function()
    local r = rig()
    r:add("Explosion", 0, 0, 0, 20, 0.9, 0.5, 1, 9)
    local near = r:launch({ 0, 2, 0 })
    local beyond = r:launch({ 0, 9.5, 0 })
    r:run(1, rate)
    expect({ dps.GetVelocity(near) }, { 0, 0.1, 0 }, 1e-3)
    expect({ dps.GetVelocity(beyond) }, { 0, 0, 0 }, 0)
  end)

  at_rate("restore comes to rest at home, on time", function()
    local r = rig()
    local old = r:launch({ 0, 0, 0 }, { 4, 0, 0 })
    r:run(1, rate)
    r:add("Gravity", 0, -10, 0)
    r:add("Restore", 2)
    local young = r:launch({ 1, 2, 3 }, { 0, 9, 9 })
    r:run(1, rate)
    assert(dps.GetPosition(old) > 4.5, "it never left")
    r:run(1, rate)
    expect({ dps.GetPosition(old) }, { 4, 0, 0 }, 1e-3)
    expect({ dps.GetPosition(young) }, { 1, 2, 3 }, 1e-3)
    expect(length(dps.GetVelocity(young)), 0, 1e-2)
  end)
end

case("terminal velocity", function()
  local r = rig()
  r:add("Gravity", 0, -10, 0)
  r:add("Damping", 2)
  local p = r:launch({ 0, 0, 0 })
  r:run(8, 600)
  expect({ dps.GetVelocity(p) }, { 0, -5, 0 }, 0.01)
end)

case("a damped velocity ends at zero, not among the denormal numbers", function()
  local r = rig()
  r:add("Damping", 30)
  local p = r:launch({ 0, 0, 0 }, { 1, 1, 1 })
  r:run(2)
  expect({ dps.GetVelocity(p) }, { 0, 0, 0 }, 0)
end)

case("a circular orbit closes after its period", function()
  for name, arguments in pairs({ OrbitPoint = { 0, 0, 0, 32, 0 }, OrbitLine = { 0, 5, 0, 0, 3, 0, 32, 0 } }) do
    local r = rig()
    r:add(name, table.unpack(arguments))
    local p = r:launch({ 2, 0, 0 }, { 0, 0, 4 })
    r:run(math.pi, 2000 / math.pi)
    expect({ dps.GetPosition(p) }, { 2, 0, 0 }, 2e-3)
  end
end)

case("a vortex, a jet and a follower pull as their formulas say", function()
  local function kick(...)
    local r = rig()
    r:add(...)
    dps.Massf(2)
    local first = r:launch({ 0, 0, 0 })
    local second = r:launch({ 0, 0, 3 })
    r:step(1)
    expect({ dps.GetVelocity(first) }, { 0, 0, 0 }, 0)
    return { dps.GetVelocity(second) }
  end
  expect(kick("Vortex", 0, 0, 0, 0, 5, 0, 32, 1), { 2, 0, 0 })
  expect(kick("Jet", 0, 0, 0, 0, 64, 0, 1), { 0, 2, 0 })
  expect(kick("Follow", 32, 1), { 0, 0, -2 })
  expect(kick("Follow", 32, 1, 2.9), { 0, 0, 0 })
end)

local function cloud(count)
  local r = rig()
  math.randomseed(4)
  for _ = 1, count do
    dps.Massf(0.5 + math.random())
    r:launch({ 8 * math.random() ^ 2, 6 * math.random(), 6 * math.random() }, { math.random(), 0, 0 })
  end
  return r
end

case("gravitation keeps momentum", function()
  local r = cloud(700)
  local function momentum(p)
    return p.mass * p.velocity[1]
  end
  local before = r:spread(momentum)
  r:add("Gravitate", 0.3, 0.2)
  r:run(0.25)
  expect(r:spread(momentum)[1], before[1], 1e-4)
  assert(r:spread(momentum)[2] > 2 * before[2], "nothing was pulled")
end)

case("the tree is within 1% of the exact sum", function()
  for _, reach in ipairs({ 3, 100 }) do
    local kicks = {}
    for i, theta in ipairs({ 0, 0.7 }) do
      local r = cloud(3000)
      dps.Set(r:add("Gravitate", 1, 0.1, reach), { theta = theta })
      r:step(1)
      kicks[i] = {}
      for p in dps.Each(r.ps) do
        table.insert(kicks[i], { dps.GetVelocity(p) })
      end
    end
    local errors = 0
    local sizes = 0
    for i, exact in ipairs(kicks[1]) do
      for axis = 1, 3 do
        errors = errors + (kicks[2][i][axis] - exact[axis]) ^ 2
        sizes = sizes + exact[axis] ^ 2
      end
    end
    assert(errors > 0 and math.sqrt(errors / sizes) < 0.01, math.sqrt(errors / sizes))
  end
end)

case("the grid finds the neighbours that testing every pair finds", function()
  local r = cloud(600)
  local before = {}
  r:launch({ 1e9, -1e9, 1e9 }, { 7, 0, 0 })
  for p in dps.Each(r.ps) do
    table.insert(before, { handle = p, vx = dps.GetVelocity(p), dps.GetPosition(p) })
  end
  r:add("MatchVelocity", math.log(2), 0.9)
  r:step(1)
  for _, a in ipairs(before) do
    local sum = 0
    local count = 0
    for _, b in ipairs(before) do
      if a ~= b and length(a[1] - b[1], a[2] - b[2], a[3] - b[3]) <= 0.9 then
        sum = sum + b.vx
        count = count + 1
      end
    end
    expect(dps.GetVelocity(a.handle), count > 0 and (a.vx + sum / count) / 2 or a.vx)
  end
end)

case("zero distance gives no NaN", function()
  local r = rig()
  r:add("Gravitate", 1, 0)
  r:add("OrbitPoint", 0, 0, 0, 1, 0)
  r:add("OrbitLine", 0, 0, 0, 1, 1, 0, 1, 0)
  r:add("Vortex", 0, 0, 0, 0, 1, 0, 1, 0)
  r:add("Jet", 0, 0, 0, 1, 1, 1, 0)
  r:add("Explosion", 0, 0, 0, 1, 1, 1, 0)
  r:add("Follow", 1, 0)
  r:add("SpeedLimit", 1, 2)
  r:add("MatchVelocity", 1, 0)
  r:add("Tornado", 0, 0, 0, 0, 1, 0, 1, 1, 0, 1)
  r:add("Particles", 40)
  r:run(0.1)
  expect(
    { dps.Count(r.ps), table.unpack(r:spread(function(p)
      return length(table.unpack(p.position))
    end)) },
    { 40, 0, 0 },
    0
  )
end)

case("a tornado draws in, spins and lifts", function()
  local r = rig()
  r:add("Tornado", 0, 0, 0, 0, 10, 0, 3, 6, 2, 2)
  local p = r:launch({ 4, 3, 0 })
  r:run(0.3)
  local vx, vy, vz = dps.GetVelocity(p)
  assert(vx < 0 and vy > 0 and vz < 0)
  r:run(2)
  local x, y, z = dps.GetPosition(p)
  assert(length(x, 0, z) < 3.5 and y > 5, ("it is at %g, %g, %g"):format(x, y, z))
end)

case("turbulence has the strength that it is given", function()
  local r = rig()
  r:add("Turbulence", 5, 0.5)
  dps.PositionDev(9, 9, 9)
  r:add("Particles", 4000)
  r:step(1)
  expect(
    math.sqrt(r:spread(function(p)
      return length(table.unpack(p.velocity)) ^ 2
    end)[1]),
    5,
    0.25
  )
end)

case("random velocity is drawn anew, and speed limits keep direction", function()
  local r = rig()
  r:add("RandomVelocity", 4, 0, 0, 1, 0, 0)
  r:add("Particles", 4000)
  r:run(0.2)
  expect(
    r:spread(function(p)
      return p.velocity[1]
    end),
    { 4, 1 },
    0.06
  )
  r:add("SpeedLimit", 9, 9)
  r:step()
  expect(
    r:spread(function(p)
      return math.abs(p.velocity[1])
    end),
    { 9, 0 }
  )
end)

case("the old and the slow die at the end of the step, with their callback", function()
  local r = rig()
  local dead = {}
  r:add("KillOld", 0.5)
  r:add("KillSlow", 1)
  dps.DieFunc(function(p)
    dead[#dead + 1] = dps.Get(p).age
  end)
  r:launch({ 0, 0, 0 }, { 2, 0, 0 })
  r:launch({ 0, 0, 0 }, { 0.9, 0, 0 })
  r:run(1)
  expect(dead, { 1 / 60, 0.5 })
end)

case("systems that share a set each have its clock to themselves", function()
  local r = rig()
  local late = rig()
  late.fs = r.fs
  r:add("Explosion", 0, 0, 0, 10, 4, 1, 1, 5)
  local a = r:launch({ 1, 0, 0 })
  local b = late:launch({ 1, 0, 0 })
  r:run(1)
  late:run(1)
  assert(dps.GetVelocity(a) > 0.9)
  expect({ dps.GetPosition(b) }, { dps.GetPosition(a) }, 0)
end)

case("a force function sees the forces before it, and may not call dps", function()
  local r = rig()
  r:add("Gravity", 3, 0, 0)
  r:add("ForceFunc", function(_, _, _, vx, _, _, _, user)
    refuses("only dps.kernel", dps.GetTime)
    return 0, dps.kernel.max(vx, 0), user
  end)
  dps.Userf(7)
  local p = r:launch({ 0, 0, 0 })
  r:step(1)
  expect({ dps.GetVelocity(p) }, { 3, 3, 7 })
  r:add("ForceFunc", function()
    return "up"
  end)
  refuses("three numbers", r.step, r)
end)

case("a value out of range is refused when made or set, and changes nothing", function()
  local r = rig()
  refuses("rate", r.add, r, "Damping", -1)
  refuses("width", r.add, r, "Explosion", 0, 0, 0, 1, 1, 0)
  refuses("axis", r.add, r, "Vortex", 0, 0, 0, 0, 0, 0, 1)
  expect(dps.Count(r.fs), 0)
  local limit = r:add("SpeedLimit", 1, 2)
  refuses("min: expected at most max", dps.Set, limit, { enabled = false, min = 3 })
  expect({ dps.Get(limit).min, dps.Get(limit).enabled }, { 1, true })
end)
