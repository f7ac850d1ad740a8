-- The script's own attributes, turns in 3D, palettes, birth kernels and timelines.

local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses
local rig = t.rig
local k = dps.kernel

local function point(r, rate, changes)
  local source = r:add("Sphere", 0, 0, 0, 0, 0, dps.SOURCE, rate, 0, 0)
  dps.Set(source, changes or {})
  return source
end

local function all(r, measure)
  local values = {}
  for p in dps.Each(r.ps) do
    values[#values + 1] = measure(dps.Get(p))
  end
  return values
end

local function x_of(p)
  return p.position[1]
end

case("an attribute is 0 unless given, and stays with its particle through deaths", function()
  local r = rig()
  local want = {}
  dps.Attribute("heat", 0)
  math.randomseed(1)
  for n = 1, 3000 do
    dps.LoadDefaults()
    dps.Lifetimef(math.random())
    local heat = n % 700 < 300 and n or 0
    if heat > 0 then
      dps.Attribute("heat", heat)
      dps.Scale3f(1, heat, 1)
    end
    want[r:add("Particle")] = heat
  end
  r:run(0.9, 10, function()
    for p in dps.Each(r.ps) do
      expect({ dps.Get(p).heat, dps.Get(p).scale[2] }, { want[p], math.max(1, want[p]) }, 0)
    end
  end)
end)

case("attributes vary apart from each other", function()
  local r = rig()
  dps.Attribute("heat", 5, 2)
  dps.Framef(1, 2)
  r:add("Particles", 8000)
  expect(
    r:spread(function(p)
      return p.heat
    end),
    { 5, 2 },
    0.07
  )
  expect(
    r:spread(function(p)
      return p.heat - p.frame
    end),
    { 4, math.sqrt(8) },
    0.1
  )
end)

case("tumbling turns a particle, and either name sets the turn about Z", function()
  local r = rig()
  dps.Rotation3f(10, 20, 30)
  dps.Spin3f(1, 2, 3)
  dps.Agef(7)
  local p = r:add("Particle")
  r:run(2)
  expect(dps.Get(p).orientation, { 12, 24, 36 }, 1e-4)
  local properties = dps.Get(p)
  properties.rotation = 0
  properties.tumble = { -1, 0, 5 }
  properties.age = 1
  dps.Set(p, properties)
  r:run(1)
  expect(dps.Get(p).orientation, { 11, 24, 5 }, 1e-4)
  dps.LoadParticle(p)
  expect(dps.Get(r:add("Particle")).orientation, { 11, 24, 5 }, 1e-4)
  r:add("Kernel", function(q)
    q.age = 0
    q.tumble_y = 10
    q.rx = q.rx + 100
  end)
  r:step(1)
  expect(dps.Get(p).orientation, { 110, 34, 10 }, 1e-4)
end)

case("a palette multiplies the colour, alpha too", function()
  local r = rig()
  dps.Color3f("#808080")
  dps.Palette({ "#ff000080", { 0, 1, 0 }, { 0, 0, 1 } })
  r:add("Particles", 6000)
  expect(
    r:spread(function(p)
      return p.color[1] + p.color[2] + p.color[3]
    end),
    { 128 / 255, 0 }
  )
  expect(
    r:spread(function(p)
      return p.color[4] < 1 and 1 or 0
    end)[1],
    1 / 3,
    0.02
  )
  refuses("colors[2]", dps.Palette, { "#ff0000", "#ff00" })
  refuses("at least one colour", dps.Palette, {})
end)

case("a birth kernel counts each call's births, and each source's", function()
  local r = rig()
  local kernel = dps.BirthKernel(function(p, _, u)
    p.x = p.index * u.gap
  end, { gap = 1 })
  r:add("Particles", 1200)
  r:add("Particles", 2)
  expect({ table.unpack(all(r, x_of), 1199) }, { 1198, 1199, 0, 1 })
  dps.Clear(r.ps)
  local source = point(r, 2)
  dps.Burst(source, r.ps, 2)
  r:run(1)
  dps.Set(kernel, { gap = 10 })
  dps.Burst(source, r.ps, 1)
  expect(all(r, x_of), { 0, 1, 2, 3, 40 })
  expect(dps.Get(kernel).gap, 10)
  refuses("only a birth kernel", r.add, r, "Kernel", function(p)
    p.x = p.index
  end)
end)

case("a birth kernel comes before the first move, and may kill or lose", function()
  local r = rig()
  dps.BirthKernel(function(p)
    p.vx = 3
    p.user = k.seeded(7)
    p.dead = k.eq(p.index, 1)
    p.y = k.select(k.eq(p.index, 2), 0 / 0, 0)
  end)
  point(r, 0, { bursts = { { 0.5, 5 } } })
  r:add("Kernel", function(p)
    p.z = k.seeded(7) - p.user
    p.size = k.abs(k.seeded(8) - p.user)
  end)
  r:step(1)
  expect(all(r, x_of), { 1.5, 1.5, 1.5 })
  r:step(1)
  expect(
    all(r, function(p)
      return p.position[3] == 0 and p.size > 0
    end),
    { true, true, true }
  )
end)

case("a kernel knows life and contact", function()
  local r = rig()
  r:add("Gravity", 0, -10, 0)
  r:add("Plane", 0, 0, 0, 0, 1, 0, dps.COLLIDE, 0, 0, 0)
  local resting = r:launch({ 0, 0.01, 0 })
  dps.Lifetimef(4)
  local falling = r:launch({ 0, 99, 0 })
  r:run(1)
  r:add("Kernel", function(p)
    p.user = k.select(p.contact, 1, 0)
    p.size = p.life
  end)
  r:step()
  expect(
    { dps.Get(resting).user, dps.Get(resting).size, dps.Get(falling).user, dps.Get(falling).size },
    { 1, 0, 0, 0.25 }
  )
  refuses("p.life can only be read", r.add, r, "Kernel", function(p)
    p.life = 1
  end)
end)

case("k.curl is the turbulence, and k.sample and k.curve read their tables", function()
  local a = rig()
  local b = rig()
  local ramp = dps.NewTexture(16, 16, function(u, v)
    return u, v, 0
  end)
  a:add("Turbulence", 1, 1, 0)
  b:add("Kernel", function(p, dt)
    p.velocity = p.velocity + k.curl(p.x, p.y, p.z) * dt
    p.r, p.g = k.sample(ramp, p.x, p.y)
    p.size = k.curve({ { 0, 0 }, { 1, 1, "in_quad" } }, p.z) + k.curve(function(x)
      return 10 * x
    end, 5)
  end)
  local p = a:launch({ 0.3, 0.6, 0.5 })
  local q = b:launch({ 0.3, 0.6, 0.5 })
  a:step(1)
  b:step(1)
  expect({ dps.GetVelocity(q) }, { dps.GetVelocity(p) })
  expect({ dps.GetVelocity(q) }, k.curl(0.3, 0.6, 0.5))
  expect({ dps.GetColor(q) }, { 0.3, 0.6, 1, 1 }, 0.004)
  expect(dps.Get(q).size, 10.25)
end)

case("random kernels with vectors and attributes agree with plain Lua", function()
  math.randomseed(3)
  dps.Attribute("heat", 0, 1)
  dps.Attribute("wet", 1)
  dps.PositionDev(1, 1, 1)
  dps.VelocityDev(1, 1, 1)
  dps.Rotation3f(0, 0, 0, 1, 1, 1)
  dps.Spin3f(0, 0, 0, 1, 0, 0)
  dps.Agef(2)
  local function each(a, b, join)
    return { join(a[1], b[1]), join(a[2], b[2]), join(a[3], b[3]) }
  end
  local function dot(a, b)
    return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
  end
  -- Each as a kernel has it, and as plain Lua on lists.
  local operations = {
    {
      function(a, b)
        return a + b
      end,
      function(a, b)
        return each(a, b, function(x, y)
          return x + y
        end)
      end,
    },
    {
      function(a, b)
        return -a * b.y / 4
      end,
      function(a, b)
        return each(a, a, function(x)
          return -x * b[2] / 4
        end)
      end,
    },
    {
      function(a, b)
        return k.min(a, k.sin(b))
      end,
      function(a, b)
        return each(a, b, function(x, y)
          return math.min(x, math.sin(y))
        end)
      end,
    },
    {
      function(a, b)
        return k.vec(k.dot(a, b) / 9, k.length(a), b.z)
      end,
      function(a, b)
        return { dot(a, b) / 9, math.sqrt(dot(a, a)), b[3] }
      end,
    },
    {
      function(a, b)
        return k.cross(a, b) / 3
      end,
      function(a, b)
        return { (a[2] * b[3] - a[3] * b[2]) / 3, (a[3] * b[1] - a[1] * b[3]) / 3, (a[1] * b[2] - a[2] * b[1]) / 3 }
      end,
    },
    {
      function(a)
        return k.normalize(k.abs(a) + 1)
      end,
      function(a)
        local lifted = each(a, a, function(x)
          return math.abs(x) + 1
        end)
        return each(lifted, lifted, function(x)
          return x / math.sqrt(dot(lifted, lifted))
        end)
      end,
    },
  }
  for _ = 1, 100 do
    local plan = {}
    for n = 1, math.random(2, 10) do
      plan[n] = { operations[math.random(#operations)], math.random(3 + n), math.random(3 + n) }
    end
    local function results(form, values)
      for _, step in ipairs(plan) do
        values[#values + 1] = step[1][form](values[step[2]], values[step[3]])
      end
      return values[#values], values[#values - 1]
    end
    local r = rig()
    local wanted = {}
    r:add("Kernel", function(p, _, u)
      local last, other = results(1, { p.position, p.velocity, k.vec(p.heat, p.wet, p.rx), u.wind })
      p.velocity = last
      p.heat = other.x
      p.sy = other.y
      p.rx = other.z
      p.velocity.y = p.velocity.y + 1
    end, { wind = { 1, -2, 0.5 } })
    r:add("Particles", 19)
    for handle in dps.Each(r.ps) do
      local p = dps.Get(handle)
      local last, other = results(2, { p.position, p.velocity, { p.heat, p.wet, p.orientation[1] }, { 1, -2, 0.5 } })
      wanted[handle] = { last[1], last[2] + 1, last[3], other[1], other[2], other[3] + p.tumble[1] }
    end
    r:step(1)
    for handle, want in pairs(wanted) do
      local p = dps.Get(handle)
      expect({ p.velocity[1], p.velocity[2], p.velocity[3], p.heat, p.scale[2], p.orientation[1] }, want, 1e-3)
    end
  end
end)

case("a timeline gives the same births at any step, and each has its age", function()
  for _, rate in ipairs({ 1, 7, 60, 500 }) do
    local r = rig()
    point(r, 0, { bursts = { { 0.25, 1 }, { 0, 1 } }, start = 0.9, period = 1.5 })
    r:run(3, rate)
    expect(
      all(r, function(p)
        return p.age
      end),
      { 3, 2.75, 1.5, 1.25 },
      1e-6
    )
    r = rig()
    point(r, 1000, { start = 1, stop = 2, rate_curve = { 0, 1 } })
    r:run(3, rate)
    expect(dps.Count(r.ps), 500, 1)
    if rate > 50 then
      expect(
        r:spread(function(p)
          return p.age
        end)[1],
        4 / 3,
        0.01
      )
    end
  end
end)

case("each system has its own clock of a source", function()
  local r = rig()
  local late = dps.GenParticleSystem()
  local source = point(r, 10, { stop = 1 })
  r:run(2)
  dps.TimeIncrementf(0.5)
  dps.IterateParticles(late, nil, r.os)
  expect({ dps.Count(r.ps), dps.Count(late) }, { 10, 5 })
  dps.Set(source, { stop = false, bursts = { { 9, 3 } } })
  r:run(1)
  expect({ dps.Count(r.ps), dps.Get(source).stop, table.unpack(dps.Get(source).bursts[1]) }, { 20, nil, 9, 3 })
end)

case("an emitter keeps to its timeline, and gives births by distance", function()
  local r = rig()
  local templates = rig()
  local dust = rig()
  dps.BirthKernel(function(p)
    p.user = p.index
  end)
  local source = point(templates, 0, { per_distance = 2, stop = 1, bursts = { { 1.5, 1 } } })
  dps.LoadDefaults()
  dps.Emitter(source, dust.ps)
  r:launch({ 0, 0, 0 }, { 2.2, 0, 0 })
  r:run(2)
  expect(all(dust, x_of), { 0.5, 1, 1.5, 2, 3.3 }, 1e-4)
  expect(
    all(dust, function(p)
      return p.user
    end),
    { 0, 1, 2, 3, 4 }
  )
end)

case("a bad timeline is refused whole", function()
  local r = rig()
  local source = point(r, 1)
  refuses("at least start", dps.Set, source, { start = 2, stop = 1, bursts = { { 0, 5 } } })
  refuses("bursts[1]", dps.Set, source, { rate = 9, bursts = { { 0, -1 } } })
  refuses("a burst's time", dps.Set, source, { bursts = { { -1, 1 } } })
  refuses("rate_curve", dps.Set, source, { rate_curve = { 0, 1 } })
  refuses("unknown easing", dps.Set, source, { stop = 1, rate_curve = { { 0, 0 }, { 1, 1, "out_cube" } } })
  expect({ dps.Get(source).rate, dps.Get(source).start, dps.Get(source).bursts }, { 1, 0 })
  dps.Set(source, { period = 1e-30, stop = 1 })
  refuses("periods", r.step, r)
end)

case("names are checked, and there may be 32", function()
  for _, name in ipairs({ "x", "position", "scale", "life", "handle" }) do
    refuses("not built in", dps.Attribute, name, 1)
  end
  for _, name in ipairs({ "", "a,b", "2d" }) do
    refuses("letters", dps.Attribute, name, 1)
  end
  for n = 3, 32 do
    dps.Attribute("own" .. n, n)
  end
  refuses("limit of 32 attribute names", dps.Attribute, "more", 1)
  dps.Attribute("heat", 1)
  expect(dps.Get(rig():add("Particle")).own32, 32)
end)
