-- Gases, liquids and grains, against theory and against bad input.

local testing = require("testing")
local case, expect, refuses = testing.case, testing.expect, testing.refuses
local k = dps.kernel

local function still(changes)
  local properties = { buoyancy = 0, weight = 0, cooling = 0, fading = 0, swirl = 0 }
  for name, value in pairs(changes or {}) do
    properties[name] = value
  end
  return properties
end

local function objects(make)
  local os = dps.GenObjectSet()
  dps.NewObjectSet(os)
  local made = make()
  dps.EndObjectSet()
  return os, made
end

local function forces(make)
  local fs = dps.GenForceSet()
  dps.NewForceSet(fs)
  make()
  dps.EndForceSet()
  return fs
end

local function box(x0, y0, z0, x1, y1, z1)
  return select(
    2,
    objects(function()
      return dps.NewCube(x0, y0, z0, x1, y1, z1, dps.SOURCE, 0, 0, 0)
    end)
  )
end

local function run(gas, steps, fs, os)
  for _ = 1, steps do
    dps.IterateGas(gas, fs, os)
  end
end

local function smoke_at(gas, x, y, z)
  return (select(4, dps.Sample(gas, x, y, z)))
end

local function assert_finite(gas)
  local total = dps.Get(gas).total_smoke
  for _, value in ipairs({ total, dps.Sample(gas, 0.4, 0.55, 0.45) }) do
    assert(math.abs(value) < math.huge, value)
  end
end

case("a shear wave decays by its viscosity", function()
  for _, viscosity in ipairs({ 0.02, 1 }) do
    local gas = dps.NewGas(0, 0, 0, math.pi, math.pi, 0, 32, still({ walls = "closed", viscosity = viscosity }))
    dps.Fill(gas, function(x, y)
      return 0.1 * math.sin(x) * math.cos(y), -0.1 * math.cos(x) * math.sin(y)
    end)
    run(gas, 20)
    expect(dps.Sample(gas, math.pi / 2, 0.5, 0) / (0.1 * math.cos(0.5)) / math.exp(-2 * viscosity / 3), 1, 0.02)
  end
end)

case("a lid drives a cavity as Ghia, Ghia and Shin computed it for a Reynolds number of 100", function()
  -- The walls are the outermost cells, whose air is held. Their centres are 1 apart.
  local cell = 1 / 39
  local low, high = -cell / 2, 1 + cell / 2
  local gas = dps.NewGas(low, low, 0, high, high, 0, 40, still({ walls = "closed", viscosity = 0.01 }))
  dps.Feed(gas, box(low, low, 0, cell / 2, high, 0), { push = 1e4 })
  dps.Feed(gas, box(1 - cell / 2, low, 0, high, high, 0), { push = 1e4 })
  dps.Feed(gas, box(low, low, 0, high, cell / 2, 0), { push = 1e4 })
  dps.Velocity3f(1, 0, 0)
  dps.Feed(gas, box(cell / 2, 1 - cell / 2, 0, 1 - cell / 2, high, 0), { push = 1e4 })
  dps.TimeIncrementf(1 / 120)
  run(gas, 1000)
  for y, speed in pairs({ [0.1719] = -0.1015, [0.4531] = -0.2109, [0.6172] = -0.1364, [0.8516] = 0.2315 }) do
    expect(dps.Sample(gas, 0.5, y, 0), speed, 0.035)
  end
end)

case("a wind carries a puff at its own speed, whole and still sharp", function()
  local gas = dps.NewGas(0, 0, 0, 8, 2, 0, 96, still())
  dps.Fill(gas, function(x, y)
    return 8, 0, 0, math.exp(-((x - 1.5) ^ 2 + (y - 1) ^ 2) / 0.16)
  end)
  local before = dps.Get(gas).total_smoke
  run(gas, 30)
  expect(dps.Get(gas).total_smoke / before, 1, 1e-3)
  expect(smoke_at(gas, 5.5, 1, 0), 0.95, 0.06)
  expect(smoke_at(gas, 5.1, 1, 0), smoke_at(gas, 5.9, 1, 0), 0.04)
end)

case("amounts cool, fade and burn at their rates", function()
  local gas = dps.NewGas(0, 0, 0, 1, 1, 1, 4, still({ cooling = 2, fading = 1, burn = 0 }))
  dps.Fill(gas, function()
    return 0, 0, 0, 1, 1
  end)
  run(gas, 30)
  expect({ dps.Sample(gas, 0.5, 0.5, 0.5) }, { 0, 0, 0, math.exp(-0.5), math.exp(-1), 0 }, 1e-4)
  dps.Set(gas, still({ burn = 3, soot = 0.25, expansion = 0 }))
  dps.Fill(gas, function()
    return nil, nil, nil, nil, nil, 2
  end)
  run(gas, 20)
  local burnt = 2 * (1 - math.exp(-1))
  expect({ dps.Sample(gas, 0.5, 0.5, 0.5) }, { 0, 0, 0, burnt / 4, burnt, 2 - burnt }, 1e-4)
  expect({ dps.Sample(gas, 1.01, 0.5, 0.5) }, { 0, 0, 0, 0, 0, 0 }, 0)
end)

case("what burns pushes the air away as a point source does", function()
  local gas = dps.NewGas(-2, -2, -2, 2, 2, 2, 32, still({ burn = 1, expansion = 2, soot = 0 }))
  dps.Fill(gas, function(x, y, z)
    return 0, 0, 0, 0, 0, math.max(math.abs(x), math.abs(y), math.abs(z)) < 0.25 and 1 or 0
  end)
  run(gas, 1)
  expect(dps.Sample(gas, 0.75, 0, 0) * 4 * math.pi * 0.75 ^ 2 / (2 * 0.5 ^ 3), 1, 0.1)
end)

case("a feed fills its shape from its start to its stop, and follows Set", function()
  local gas = dps.NewGas(-1, -1, -1, 1, 1, 1, 20, still())
  local _, ball = objects(function()
    return dps.NewSphere(0, 0, 0, 0, 0.6, dps.SOURCE, 0, 0, 0)
  end)
  dps.Set(ball, { start = 0.1, stop = 0.35 })
  local feed = dps.Feed(gas, ball, { smoke = 1 })
  dps.Set(feed, { smoke = 4 })
  run(gas, 30)
  expect(smoke_at(gas, 0, 0, 0), 1, 1e-4)
  expect(dps.Get(gas).total_smoke / (4 / 3 * math.pi * 0.6 ^ 3), 1, 0.02)
  dps.Clear(gas)
  expect({ dps.Get(gas).total_smoke, dps.Get(feed).smoke }, { 0, 4 })
  dps.Remove(gas)
  assert(not dps.IsAlive(feed))
end)

case("thin shapes and particles feed it too", function()
  local gas, ps = dps.NewGas(-1, -1, -1, 1, 1, 1, 20, still()), dps.GenParticleSystem()
  local _, disc = objects(function()
    return dps.NewDisc(0, -0.55, 0, 0, 1, 0, 0, 0.5, dps.SOURCE, 0, 0, 0)
  end)
  dps.Feed(gas, disc, { smoke = 60 })
  dps.Feed(gas, ps, { smoke = 120 })
  dps.NewParticleSystem(ps)
  dps.Position3f(0, 0.5, 0)
  dps.Sizef(0.6)
  dps.NewParticle()
  dps.EndParticleSystem()
  run(gas, 1)
  expect({ smoke_at(gas, 0.2, -0.55, 0), smoke_at(gas, 0, 0, 0), smoke_at(gas, 0.1, 0.5, 0) }, { 1, 0, 2 }, 1e-3)
end)

case("what it holds stays in place when it moves", function()
  local gas = dps.NewGas(0, 0, 0, 2, 2, 2, 16, still())
  dps.Fill(gas, function(x, y, z)
    return 0, 0, 0, x + 2 * y + 3 * z
  end)
  dps.MoveTo(gas, 0.5, -0.25, 0.76)
  expect({ smoke_at(gas, 1, 1, 1.5), smoke_at(gas, 2.3, 1, 1.5), smoke_at(gas, 0.2, 1, 1.5) }, { 7.5, 0, 0 }, 1e-4)
  expect(dps.Get(gas).b, { 2.5, 1.75, 2.76 })
end)

case("wind blows the air, and gravity does not", function()
  local gas = dps.NewGas(0, 0, 0, 2, 2, 2, 8, still())
  run(
    gas,
    30,
    forces(function()
      dps.NewWind(3, 0, 0, 2)
      dps.NewGravity(0, -9.8, 0)
      dps.NewRandomAccel(9, 9, 9)
    end)
  )
  local vx, vy, vz = dps.Sample(gas, 1, 1, 1)
  expect({ vx, vy, vz }, { 3 * (1 - math.exp(-1)), 0, 0 }, 0.02)
end)

case("a ball that moves pushes the air before it as in a potential flow", function()
  local gas = dps.NewGas(-3, -3, -3, 3, 3, 3, 40, still())
  local os, ball = objects(function()
    return dps.NewSphere(0, 0, 0, 0, 0.8, dps.COLLIDE, 0, 0, 0)
  end)
  run(gas, 1, nil, os)
  dps.MoveTo(ball, 1 / 60, 0, 0)
  run(gas, 1, nil, os)
  expect(dps.Sample(gas, 1.2, 0, 0), (0.8 / 1.2) ^ 3, 0.07)
  expect(dps.Sample(gas, 0, 1.2, 0), -(0.8 / 1.2) ^ 3 / 2, 0.05)
end)

case("kernels read a gas, in forces and at births", function()
  local gas, ps = dps.NewGas(0, 0, 0, 1, 1, 1, 8), dps.GenParticleSystem()
  dps.Fill(gas, function(x)
    return 1, 2, 3, 4, 10 * x, 6
  end)
  dps.BirthKernel(function(p)
    p.user = select(5, k.gas(gas, 0.25, 0.5, 0.5))
  end)
  dps.NewParticleSystem(ps)
  dps.Position3f(0.5, 0.5, 0.5)
  local p = dps.NewParticle()
  dps.EndParticleSystem()
  local fs = forces(function()
    dps.NewKernel(function(own)
      own.vx, own.vy, own.vz, own.r, own.g, own.b = k.gas(gas, own.x, own.y, own.z)
    end)
  end)
  dps.IterateParticles(ps, fs)
  expect({ dps.Get(p).user, dps.GetVelocity(p) }, { 2.5, 1, 2, 3 })
  expect({ dps.GetColor(p) }, { 4, 5, 6, 1 })
  dps.Remove(gas)
  dps.IterateParticles(ps, fs)
  expect({ dps.GetVelocity(p) }, { 0, 0, 0 })
end)

case("no step, force, feed or collider makes a gas stop being finite", function()
  for _, dt in ipairs({ 1e-30, 1 / 60, 1e30 }) do
    for _, walls in ipairs({ "open", "closed" }) do
      local gas = dps.NewGas(0, 0, 0, 1, 1, 1, 5, { walls = walls, buoyancy = 3e38, expansion = 3e38, soot = 3e38 })
      dps.Set(gas, { swirl = 3e38, viscosity = dt < 1 and 3e38 or 0, weight = -3e38 })
      dps.Velocity3f(3e38, -3e38, 1)
      dps.Feed(gas, box(0, 0, 0, 0.5, 0.5, 0.5), { fuel = 3e38, smoke = 3e38, heat = -3e38, push = 3e38 })
      local fs = forces(function()
        dps.NewOrbitPoint(0.5, 0.5, 0.5, 3e38, 0)
        dps.NewKernel(function(p)
          p.vx = k.sqrt(p.x - 0.5)
        end)
      end)
      local os, ball = objects(function()
        return dps.NewSphere(0.7, 0.7, 0.7, 0, 0.2, dps.COLLIDE, 0, 0, 0)
      end)
      dps.TimeIncrementf(dt)
      for step = 1, 3 do
        dps.MoveTo(ball, step % 2 * 1e20 + 0.7, 0.7, 0.7)
        run(gas, 1, fs, os)
        assert_finite(gas)
      end
    end
  end
end)

case("bad input is refused by name", function()
  local gas, ps = dps.NewGas(0, 0, 0, 1, 1, 1, 4), dps.GenParticleSystem()
  refuses("512", dps.NewGas, 0, 0, 0, 1, 1, 1, 513)
  refuses("apart", dps.NewGas, 0, 0, 0, 0, 1, 1, 8)
  refuses("floor", dps.Set, gas, { walls = "shut" })
  refuses("buoyancy", dps.Set, gas, { bouyancy = 1 })
  refuses("only be read", dps.Set, gas, { total_smoke = 1 })
  refuses("a gas", dps.IterateGas, ps)
  refuses("a particle system", dps.IterateParticles, gas)
  refuses("a source or a particle system", dps.Feed, gas, gas, {})
  refuses("smoke", dps.Fill, gas, function()
    return 0, 0, 0, 0 / 0
  end)
  refuses("limit", dps.BurstGrid, box(0, 0, 0, 1, 1, 1), ps, 1e-4)
  refuses("k.gas", dps.NewShader, function(s)
    return 1, 1, 1, (k.gas(gas, s.u, s.v, 0))
  end)
  dps.NewForceSet(dps.GenForceSet())
  refuses("a gas", dps.NewFlow, ps, 1)
  refuses("tension", dps.NewLiquid, 0.1, { tenison = 1 })
  refuses("only be read", dps.NewKernel, function(p)
    p.density = 1
  end)
end)

case("a lattice fills a shape", function()
  local ps = dps.GenParticleSystem()
  expect(dps.BurstGrid(box(1, 0, 0, 2, 0.5, 0), ps, 0.25), 8)
  expect({ dps.GetPosition(dps.Each(ps)()) }, { 1.125, 0.125, 0 })
  objects(function()
    expect(dps.BurstGrid(dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 0, 0, 0), ps, 0.1), 4189, 60)
    local cube = dps.NewMesh(function()
      dps.SolidCube(1)
    end)
    expect(dps.BurstGrid(dps.NewMeshShape(cube, 5, 0, 0, dps.SOURCE, 0, 0, 0), ps, 0.25), 64)
  end)
end)

-- A flat tank, and a function that iterates it for so many ticks.
local function tank(width, friction, add_force)
  local ps = dps.GenParticleSystem()
  local os, walls = objects(function()
    return dps.NewCube(0, 0, -1, width, 9, 1, dps.COLLIDE, friction, 0, 0)
  end)
  dps.Set(walls, { inverted = true })
  local fs = forces(function()
    add_force()
    dps.NewGravity(0, -9.8, 0)
  end)
  return ps, function(ticks)
    for _ = 1, ticks do
      dps.IterateParticles(ps, fs, os)
    end
  end, walls
end

local function mean(ps, measure)
  local sum = 0
  for p in dps.Each(ps) do
    sum = sum + measure(dps.Get(p))
  end
  return sum / dps.Count(ps)
end

local function along(axis)
  return function(p)
    return p.position[axis]
  end
end

local function speed(p)
  return k.length(p.velocity)
end

case("a liquid at rest has its true volume, and a density that rises evenly with depth", function()
  local ps, iterate = tank(0.6, 0.02, function()
    dps.NewLiquid(0.04, { flat = true })
    dps.NewKernel(function(p)
      p.user = p.density
    end)
  end)
  dps.BurstGrid(box(0, 0, 0, 0.6, 1.2, 0), ps, 0.04)
  iterate(240)
  expect(mean(ps, along(2)), 0.6, 0.018)
  assert(mean(ps, speed) < 0.02, mean(ps, speed))
  -- What the density has above 1 is in proportion to the pressure.
  local function pressure_at(depth)
    local function within(p)
      return math.abs(1.2 - p.position[2] - depth) < 0.12 and 1 or 0
    end
    return mean(ps, function(p)
      return within(p) * (p.user - 1)
    end) / mean(ps, within)
  end
  expect(pressure_at(0.5) / pressure_at(1), 0.5, 0.07)
end)

case("a tank sloshes with the period of its longest wave", function()
  local ps, iterate = tank(1.2, 0, function()
    dps.NewLiquid(0.03, { flat = true })
  end)
  dps.BurstGrid(box(0, 0, 0, 1.2, 0.45, 0), ps, 0.03)
  iterate(10)
  for p in dps.Each(ps) do
    dps.Set(p, { velocity = { 0.45 * math.sin(math.pi * dps.GetPosition(p) / 1.2), 0, 0 } })
  end
  local ticks, turns, side = 0, 0, 1
  while turns < 2 and ticks < 200 do
    iterate(1)
    ticks = ticks + 1
    if ticks > 10 and (mean(ps, along(1)) - 0.6) * side < 0 then
      turns, side = turns + 1, -side
    end
  end
  local wave = math.pi / 1.2
  local tanh = 1 - 2 / (math.exp(2 * wave * 0.45) + 1)
  expect(ticks / 60 * math.sqrt(9.8 * wave * tanh) / (2 * math.pi), 1, 0.06)
end)

case("a vessel that moves takes its liquid and its grains along", function()
  for _, add in ipairs({ dps.NewLiquid, dps.NewGrains }) do
    local ps, iterate, walls = tank(0.5, 0.5, function()
      add(add == dps.NewLiquid and 0.05 or 0.025, { flat = true })
    end)
    dps.BurstGrid(box(0, 0, 0, 0.5, 0.3, 0), ps, 0.05)
    for tick = 1, 120 do
      local way = k.smoothstep(0, 60, tick)
      dps.MoveTo(walls, way, way, -1)
      iterate(1)
    end
    expect({ mean(ps, along(1)), mean(ps, along(2)) }, { 1.25, 1.145 }, 0.04)
  end
end)

case("viscosity slows a liquid, and tension rounds it", function()
  local function spread(options)
    local ps, iterate = tank(4, 1, function()
      dps.NewLiquid(0.05, options)
    end)
    dps.BurstGrid(box(0, 0, 0, 0.5, 0.6, 0), ps, 0.05)
    iterate(30)
    return mean(ps, along(1)) - 0.25
  end
  assert(spread({ flat = true, viscosity = 0.3 }) < 0.6 * spread({ flat = true }))

  local ps = dps.GenParticleSystem()
  dps.BurstGrid(box(-0.6, -0.1, 0, 0.6, 0.1, 0), ps, 0.05)
  local fs = forces(function()
    dps.NewLiquid(0.05, { flat = true, tension = 0.03, viscosity = 0.02 })
  end)
  for _ = 1, 200 do
    dps.IterateParticles(ps, fs)
  end
  local radius = math.sqrt(1.2 * 0.2 / math.pi)
  local distance = mean(ps, function(p)
    return k.length(p.position)
  end)
  expect(distance / (2 / 3 * radius), 1, 0.15)
end)

case("a lone drop falls freely", function()
  local ps, iterate = tank(1, 0, function()
    dps.NewLiquid(0.1)
  end)
  dps.BurstGrid(box(0.45, 7.95, 0, 0.55, 8.05, 0), ps, 0.1)
  iterate(60)
  expect(mean(ps, along(2)), 8 - 4.9, 0.05)
end)

case("a pile in one point parts gently", function()
  for _, add in ipairs({ dps.NewLiquid, dps.NewGrains }) do
    local ps = dps.GenParticleSystem()
    local fs = forces(function()
      add(add == dps.NewLiquid and 0.1 or 0.05)
    end)
    dps.NewParticleSystem(ps)
    dps.NewParticles(300)
    dps.EndParticleSystem()
    for _ = 1, 90 do
      dps.IterateParticles(ps, fs)
      assert(mean(ps, speed) < 1.5, mean(ps, speed))
    end
    local distance = mean(ps, function(p)
      return k.length(p.position)
    end)
    assert(dps.Count(ps) == 300 and distance > 0.28, distance)
  end
end)

case("grains heap by their friction, and then stand quite still", function()
  local function heap(friction)
    local ps, iterate = tank(4, 0.9, function()
      dps.NewGrains(0.03, { flat = true, friction = friction })
    end)
    dps.PositionDev(0.003, 0, 0)
    dps.BurstGrid(box(0, 0, 0, 0.62, 1.3, 0), ps, 0.062)
    iterate(240)
    return mean(ps, along(2)), mean(ps, speed)
  end
  local tall, motion = heap(0.8)
  assert(tall > 1.5 * heap(0.02) and motion < 1e-3, tall .. " " .. motion)
end)

case("no step or force makes a liquid or grains stop being finite", function()
  for _, dt in ipairs({ 1e-30, 1 / 60, 5 }) do
    for _, size in ipairs({ 1e-38, 0.1, 1e38 }) do
      for _, add in ipairs({ dps.NewLiquid, dps.NewGrains }) do
        local ps, iterate = tank(1, 1, function()
          add(size, add == dps.NewLiquid and { viscosity = 3e38, tension = 3e38 } or { friction = 3e38 })
          dps.NewOrbitPoint(0.1, 0.1, 0.1, 1e4, 0.01)
        end)
        dps.BurstGrid(box(0, 0, 0, 0.2, 0.2, 0.2), ps, 0.1)
        dps.TimeIncrementf(dt)
        iterate(2)
        assert(dps.Count(ps) == 8, dt .. " " .. size)
      end
    end
  end
end)
