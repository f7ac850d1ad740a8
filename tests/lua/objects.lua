local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses
local rig = t.rig
local length = t.length

local vessels = require("vessels")
local direction = t.direction

local function floor(r, friction, resilience)
  return r:add("Plane", 0, 0, 0, 0, 1, 0, dps.COLLIDE, friction, resilience, 0)
end
local function count_impacts()
  local impacts = { n = 0 }
  dps.CollideFunc(function()
    impacts.n = impacts.n + 1
  end)
  return impacts
end

for _, rate in ipairs({ 30, 60, 240 }) do
  case(("each bounce rises by the square of the resilience, at %d steps a second"):format(rate), function()
    local r = rig()
    local peaks = { 0 }
    r:add("Gravity", 0, -10, 0)
    floor(r, 0, 0.7)
    dps.CollideFunc(function()
      peaks[#peaks + 1] = 0
    end)
    local p = r:launch({ 0, 10, 0 })
    r:run(6, rate, function()
      peaks[#peaks] = math.max(peaks[#peaks], (select(2, dps.GetPosition(p))))
    end)
    expect({ peaks[2], peaks[3] }, { 4.9, 2.401 }, 0.05)
  end)

  case(("sliding friction is the same at %d steps a second"):format(rate), function()
    local r = rig()
    r:add("Gravity", 0, -10, 0)
    floor(r, 0.02, 0.5)
    local impacts = count_impacts()
    local p = r:launch({ 0, 0, 0 }, { 5, 0, 0 })
    r:run(1, rate)
    expect({ impacts.n, dps.GetVelocity(p) }, { 0, 5 * 0.98 ^ 60, 0, 0 }, 1e-3)
  end)

  case(("a slow source and a fast one keep their rates, at %d steps a second"):format(rate), function()
    for _, births in ipairs({ 0.7, 333.3 }) do
      local r = rig()
      local source = r:add("Sphere", 0, 0, 0, 0, 0, dps.SOURCE, births, 1, 0)
      r:run(10, rate, function()
        dps.Set(source, { rate = births })
      end)
      expect(dps.Count(r.ps), 10 * births, 1e-6)
    end
  end)
end

case("an impact is reported once, in its step, at the surface", function()
  local r = rig()
  local contacts = {}
  local ground = floor(r, 0, 1)
  dps.CollideFunc(function()
    contacts[#contacts + 1] = { dps.GetContact() }
  end)
  r:launch({ 0, 1, 0 }, { 3, -4, 0 })
  r:run(0.24, 50)
  expect(#contacts, 0)
  r:run(0.02, 50)
  expect(contacts[1], { 0.75, 0, 0, 0, 1, 0, 4, ground })
  assert(contacts[1][2] >= 0)
  r:run(1)
  expect({ #contacts, dps.GetContact() == nil }, { 1, true })
end)

case("it rests without jitter on anything, however far from the origin", function()
  for _, y in ipairs({ 0, 300, 10000 }) do
    for shape, geometry in pairs({
      Plane = { y, y, y, 0, -1, 0 },
      Cube = { y - 1, y - 1, y - 1, y + 1, y, y + 1 },
      Sphere = { y, y + 3, y, 3, 4 },
      Cone = { y, y + 4, y, y, y, y, 2, 2 },
    }) do
      local r = rig()
      r:add("Gravity", 0, -9.8, 0)
      table.move({ dps.COLLIDE, 0.3, 0.6, 0 }, 1, 4, #geometry + 1, geometry)
      r:add(shape, table.unpack(geometry))
      local impacts = count_impacts()
      local p = r:launch({ y + 0.02, y + 1, y + 0.01 })
      r:run(10)
      impacts.n = 0
      r:run(1, 60, function()
        expect(select(2, dps.GetPosition(p)), y, 2e-3 + 1e-6 * y)
      end)
      assert(impacts.n == 0, ("%d impacts on a %s at %d"):format(impacts.n, shape, y))
    end
  end
end)

case("it slides from a small table over the edge onto a long ramp", function()
  local r = rig()
  r:add("Gravity", 0, -10, 0)
  r:add("Cube", -0.3, -0.1, -0.3, 0, 0, 0.3, dps.COLLIDE, 0, 0, 0)
  r:add("Rectangle", 0, 0, -50, 90, -60, 0, 0, 0, 100, dps.COLLIDE, 0, 0, 0)
  for n = 1, 50 do
    r:launch({ -0.2, 0.001, 0 }, { 0.5 + n / 37, 0, 0 })
  end
  r:run(2)
  for p in dps.Each(r.ps) do
    local x, y = dps.GetPosition(p)
    assert(x > 3, "it caught on the edge")
    expect(y, -x * 2 / 3, 1e-3)
  end
end)

case("it comes to a full stop in the tip of any cone that the forces hold it in", function()
  for _, cone in ipairs({ { 0, 3, 3 }, { 0, 0.5, 0.5 }, { 0, 12, 12 }, { 0, 2, 3 }, { 1, 3, 3 }, { 0, 0, 3 } }) do
    local r = rig()
    local lean, inner, outer = table.unpack(cone)
    r:add("Gravity", 0, -9.8, 0)
    dps.Set(r:add("Cone", lean, 3, 0, 0, 0, 0, inner, outer, dps.COLLIDE, 0.05, 0.3, 0), { inverted = inner == 0 })
    local p = r:launch({ 0.1, 1.5, 0.05 }, { 0, 0, 0.3 })
    r:run(12)
    r:run(0.2, 60, function()
      expect({ dps.GetPosition(p) }, { 0, 0, 0 }, 1e-4)
      expect({ dps.GetVelocity(p) }, { 0, 0, 0 }, 0)
    end)
  end
end)

case("it slides down a slope, along a groove, and round a bowl", function()
  local r = rig()
  r:add("Gravity", 0, -10, 0)
  r:add("Plane", 0, 0, 0, 1, 1, 0, dps.COLLIDE, 0, 0, 0)
  local p = r:launch({ 0, 0.001, 0 })
  r:run(1)
  expect({ dps.GetVelocity(p) }, { 5, -5, 0 }, 1e-3)

  r = rig()
  r:add("Gravity", 0, -10, 2)
  r:add("Plane", 0, 0, 0, 3, 1, 0, dps.COLLIDE, 0, 0, 0)
  r:add("Plane", 0, 0, 0, -3, 1, 0, dps.COLLIDE, 0, 0, 0)
  p = r:launch({ 0.01, 0.1, 0 })
  r:run(2)
  expect({ dps.GetPosition(p) }, { 0, 0, 4 + 2 / 60 }, 2e-3)

  r = rig()
  r:add("Gravity", 0, -10, 0)
  dps.Set(r:add("Sphere", 0, 0, 0, 0, 2, dps.COLLIDE, 0, 0, 0), { inverted = true })
  local impacts = count_impacts()
  local highest = -2
  p = r:launch({ 0, -2, 0 }, { 4, 0, 0 })
  r:run(1, 60, function()
    highest = math.max(highest, (select(2, dps.GetPosition(p))))
  end)
  expect({ highest, impacts.n }, { -1.2, 0 }, 0.06)
end)

local function between(low, high)
  return low + (high - low) * math.random()
end

case("nothing leaves a vessel, and no bounce adds speed", function()
  math.randomseed(11)
  for trial = 1, 240 do
    local r = rig()
    local size = 2 ^ between(-6, 6)
    local far = ({ 0, 8, 1024 })[math.random(3)]
    local c = { size * math.random(-far, far), size * math.random(-far, far), size * math.random(-far, far) }
    local resilience = ({ 0, 0.5, 1 })[math.random(3)]
    local has_gravity = trial % 3 == 0
    local outness = vessels[trial % #vessels + 1](r, c, size, dps.COLLIDE, ({ 0, 0.3 })[math.random(2)], resilience, 0)
    if has_gravity then
      local down = direction()
      r:add("Gravity", 60 * size * down[1], 60 * size * down[2], 60 * size * down[3])
      if trial % 2 == 0 then
        r:add("RandomDisplace", size, size, size)
      end
    end
    local speeds = {}
    for _ = 1, 12 do
      local way = direction()
      local speed = size * 10 ^ between(0, 4)
      speeds[r:launch(c, { speed * way[1], speed * way[2], speed * way[3] })] = speed
    end
    r:run(1.5)
    expect(dps.Count(r.ps), 12)
    for p, speed in pairs(speeds) do
      local x, y, z = dps.GetPosition(p)
      assert(outness(x - c[1], y - c[2], z - c[3]) < 1.002, "one escaped in trial " .. trial)
      assert(has_gravity or length(dps.GetVelocity(p)) < speed * 1.0001, "one sped up in trial " .. trial)
    end
  end
end)

case("one that starts inside a collider leaves it, and inside a killer dies", function()
  for action, survives in pairs({ [dps.COLLIDE] = true, [dps.KILL] = false }) do
    local r = rig()
    r:add("Cylinder", 0, -1, 0, 0, 1, 0, 1, 2, action, 0, 1, 0)
    local within = r:launch({ 1.5, 0, 0 }, { 1, 0, 0 })
    local through = r:launch({ 0, -2, 0 }, { 0, 4, 0 })
    r:run(1)
    expect({ dps.IsAlive(within), dps.GetPosition(through) }, { survives, 0, 2, 0 })
    if survives then
      expect(dps.GetPosition(within), 2.5)
    end
  end
end)

case("a moving collider pushes, and one that jumps does not", function()
  for _, jump in ipairs({ false, true }) do
    local r = rig()
    local paddle = r:add("Rectangle", 0, -1, -1, 0, 2, 0, 0, 0, 2, dps.COLLIDE, 0, 1, 0)
    local p = r:launch({ 1, 0, 0 })
    dps.MoveTo(paddle, 2, -1, -1, jump)
    r:step(1)
    expect({ dps.GetPosition(p), (dps.GetVelocity(p)) }, jump and { 1, 0 } or { 3, 4 })
  end
end)

case("a lift carries what rests on it", function()
  local r = rig()
  local height = 0
  r:add("Gravity", 0, -10, 0)
  local lift = r:add("Triangle", -1, 0, -1, 0, 0, 2, 1, 0, -1, dps.COLLIDE, 0, 0, 0)
  local p = r:launch({ 0, 0.01, 0 })
  r:run(5, 60, function()
    expect(select(2, dps.GetPosition(p)), height, 0.011)
    height = height + 0.037
    dps.MoveTo(lift, -1, height, -1)
  end)
end)

case("steering turns by the formula, the nearest way, and no further than past", function()
  local function heading(magnitude, x, ...)
    local r = rig()
    local arguments = { ... }
    r:add(table.unpack(table.move({ dps.AVOID, magnitude, 1, 10 }, 1, 4, #arguments + 1, arguments)))
    local p = r:launch({ x, 0, 0 }, { 0, 0, -2 })
    r:step(0.01)
    local vx, vy, vz = dps.GetVelocity(p)
    expect({ length(vx, vy, vz), vy }, { 2, 0 }, 1e-4)
    return math.atan(vx, -vz)
  end
  expect(heading(25, 0.6, "Sphere", 0, 0, -4.8, 0, 1), 0.01)
  expect(heading(25, -0.6, "Cube", -1, -1, -4, 1, 1, -5), -0.01)
  expect(heading(1e6, 0.6, "Disc", 0, 0, -4, 0, 0, 1, 0, 1), math.atan(0.1), 0.01)
  expect(heading(1e6, 1.2, "Disc", 0, 0, -4, 0, 0, 1, 1, 3), -math.atan(0.05), 0.01)
  expect(heading(1e6, 0, "Plane", 0, 0, -4, 1, 0, 1), math.pi / 4, 0.01)
  expect(heading(1e6, 0, "Sphere", 0, 0, -30, 0, 1), 0)
end)

case("births are even over each shape, and head its way", function()
  -- The shape, a test that a known share of it passes, and the mean upward heading.
  for _, shape in ipairs({
    {
      { "Sphere", 0, 0, 0, 1, 2 },
      function(x, y, z)
        return length(x, y, z) < 1.5
      end,
      2.375 / 7,
      0,
    },
    {
      { "Plane", 1, 2, 3, 0, -2, 0 },
      function(x, y, z)
        return x == 1 and y == 2 and z == 3
      end,
      1,
      -1,
    },
    {
      { "Rectangle", 0, 0, 0, 0, 0, 2, 4, 0, 1 },
      function(x)
        return x < 1
      end,
      0.25,
      1,
    },
    {
      { "Triangle", 0, 0, 0, 2, 0, 0, 0, 0, 2 },
      function(x, _, z)
        return x + z < 1
      end,
      0.25,
      -1,
    },
    {
      { "Disc", 0, 0, 0, 0, 1, 0, 0, 2 },
      function(x, _, z)
        return length(x, 0, z) < 1
      end,
      0.25,
      1,
    },
    {
      { "Cone", 0, 2, 0, 0, 0, 0, 0, 0.01 },
      function(_, y)
        return y < 1
      end,
      0.125,
      1,
    },
    {
      { "Cone", 0, 3, 0, 0, 0, 0, 4, 4 },
      function(_, y)
        return y < 1.5
      end,
      0.25,
      0.6,
    },
    {
      { "Cylinder", 0, 1, 0, 0, 0, 0, 1, 3 },
      function(x, _, z)
        return length(x, 0, z) < 2
      end,
      3 / 8,
      -1,
    },
    {
      { "Cube", 2, 2, 2, 0, 0, 0 },
      function(x, y, z)
        return math.max(x, y, z) < 1
      end,
      0.125,
      1,
    },
  }) do
    local r = rig()
    local geometry, test, share, upward = table.unpack(shape)
    dps.Burst(r:add(table.unpack(table.move({ dps.SOURCE, 0, 1, 0 }, 1, 4, #geometry + 1, geometry))), r.ps, 6000)
    expect(
      r:spread(function(p)
        return test(table.unpack(p.position)) and 1 or 0
      end)[1],
      share,
      0.02
    )
    expect(
      r:spread(function(p)
        return p.velocity[2]
      end)[1],
      upward,
      0.03
    )
  end
end)

case("spread keeps the speed, and inherit adds the source's", function()
  local r = rig()
  local source = r:add("Plane", 0, 0, 0, 0, 1, 0, dps.SOURCE, 4000, 3, 0)
  dps.Set(source, { spread = 60, inherit = 0.5 })
  dps.MoveTo(source, 8, 0, 0)
  r:step(1)
  expect(
    r:spread(function(p)
      return length(p.velocity[1] - 4, p.velocity[2], p.velocity[3])
    end),
    { 3, 0 }
  )
  expect(
    r:spread(function(p)
      return p.velocity[2]
    end)[1],
    2.25,
    0.03
  )
end)

case("a moving source leaves no bands, for each system that it feeds", function()
  for _, move in ipairs({
    function(source, x)
      dps.MoveTo(source, x, 0, 0)
    end,
    function(source, x)
      dps.Set(source, { center = { x, 0, 0 } })
    end,
  }) do
    local r = rig()
    local twin = rig()
    twin.os = r.os
    local source = r:add("Sphere", 0, 0, 0, 0, 0, dps.SOURCE, 600, 0, 0)
    for step = 1, 3 do
      move(source, 10 * step)
      r:step()
      twin:step()
    end
    for _, system in ipairs({ r.ps, twin.ps }) do
      local n = 0
      for p in dps.Each(system) do
        n = n + 1
        expect(dps.GetPosition(p), n, 1e-4)
      end
      expect(n, 30)
    end
  end
end)

case("a newborn has aged, moved and bounced for its share of the step", function()
  local r = rig()
  floor(r, 0, 1)
  dps.Lifetimef(0.6)
  r:add("Plane", 0, 1, 0, 0, -1, 0, dps.SOURCE, 4, 3, 0)
  r:step(1)
  local found = {}
  for p in dps.Each(r.ps) do
    table.insert(found, dps.Get(p).age)
    table.insert(found, (select(2, dps.GetPosition(p))))
  end
  expect(found, { 0.5, 0.5, 0.25, 0.25, 0, 1 })
end)

case("a source that was off, or whose system was full, does not flood afterward", function()
  local r = rig()
  local source = r:add("Sphere", 0, 0, 0, 0, 1, dps.SOURCE, 60, 1, 0)
  dps.Set(source, { enabled = false })
  r:run(5)
  dps.Set(source, { enabled = true })
  dps.MaxParticles(r.ps, 0)
  r:run(5)
  dps.MaxParticles(r.ps, 1000)
  r:run(0.5)
  expect(dps.Count(r.ps), 30)
end)

case("a source keeps the state that it was made in, until it recaptures", function()
  local r = rig()
  local other = rig()
  other.os = r.os
  dps.Sizef(2)
  local source = r:add("Sphere", 0, 0, 0, 0, 0, dps.SOURCE, 60, 0, 0)
  dps.Set(source, { system = r.ps })
  dps.Sizef(4)
  r:step()
  other:step()
  dps.Recapture(source)
  r:step()
  expect({ dps.Count(other.ps), table.unpack(r:spread(function(p)
    return p.size
  end)) }, { 0, 3, 1 })
end)

case("an emitter lays its births along the carrier's path, until it dies", function()
  local r = rig()
  local tail = rig()
  dps.Emitter(tail:add("Sphere", 5, 5, 5, 0, 0, dps.SOURCE, 100, 0, 0), tail.ps)
  dps.Lifetimef(0.505)
  r:launch({ 0, 0, 0 }, { 100, 0, 0 })
  r:run(1)
  local n = 0
  for p in dps.Each(tail.ps) do
    n = n + 1
    expect({ dps.GetPosition(p) }, { n, 0, 0 }, 1e-3)
  end
  expect(n, 50)
end)

case("an emitter gives as many births at any step, from its carrier's birth to its death", function()
  for _, rate in ipairs({ 7, 60, 240 }) do
    for _, ending in ipairs({ "lifetime", "killer" }) do
      local r = rig()
      local sparks = rig()
      local glitter = rig()
      dps.LoadDefaults()
      dps.Emitter(glitter:add("Sphere", 0, 0, 0, 0, 0, dps.SOURCE, 100, 0, 0), glitter.ps)
      dps.Lifetimef(0.03)
      dps.Emitter(sparks:add("Sphere", 0, 0, 0, 0, 0, dps.SOURCE, 50, 0, 0), sparks.ps)
      dps.Lifetimef(ending == "lifetime" and 0.11 or nil)
      local source = r:add("Plane", 0, 0, 0, 1, 0, 0, dps.SOURCE, 20, 10, 0)
      if ending == "killer" then
        r:add("Plane", 1.1, 0, 0, 1, 0, 0, dps.KILL)
      end
      local function iterate_sparks()
        dps.IterateParticles(sparks.ps)
      end
      r:run(1, rate, iterate_sparks)
      dps.Set(source, { enabled = false })
      r:run(1, rate, iterate_sparks)
      -- 20 carriers leave 5 sparks each, 0.2 apart, and each of those 3 of glitter.
      expect({ dps.Count(sparks.ps), dps.Count(glitter.ps) }, { 0, 300 })
      expect(
        glitter:spread(function(p)
          return p.position[1]
        end),
        { 0.6, math.sqrt(0.08) },
        1e-3
      )
    end
  end
end)

case("an emitter's births are as old and as far, whichever system is iterated first", function()
  for _, tail_first in ipairs({ false, true }) do
    local r = rig()
    local tail = rig()
    dps.LoadDefaults()
    dps.Emitter(rig():add("Plane", 0, 0, 0, 0, 1, 0, dps.SOURCE, 1000, 2, 0), tail.ps)
    r:launch({ 0, 0, 0 }, { 1, 0, 0 })
    for _ = 1, 60 do
      if tail_first then
        tail:step()
        r:step()
      else
        r:step()
        tail:step()
      end
    end
    local n = 0
    for p in dps.Each(tail.ps) do
      n = n + 1
      expect({ dps.Get(p).age, dps.GetPosition(p) }, { 1 - n / 1000, n / 1000, 2 - n / 500, 0 })
    end
    expect(n, 1000)
  end
end)

case("a degenerate shape is refused when made or set, and changes nothing", function()
  local r = rig()
  refuses("normal", r.add, r, "Disc", 0, 0, 0, 0, 0, 0, 0, 1, dps.KILL)
  refuses("c: expected a corner off the line", r.add, r, "Triangle", 0, 0, 0, 1, 1, 1, 3, 3, 3, dps.KILL)
  refuses("apex", r.add, r, "Cone", 1, 1, 1, 1, 1, 1, 0, 1, dps.KILL)
  refuses("outer", r.add, r, "Sphere", 0, 0, 0, 0, 0, dps.KILL)
  refuses("friction", r.add, r, "Sphere", 0, 0, 0, 0, 1, dps.COLLIDE, 2, 1, 0)
  refuses("cutoff: expected a number, got nothing", r.add, r, "Sphere", 0, 0, 0, 0, 1, dps.COLLIDE, 0, 1)
  local ball = r:add("Sphere", 0, 0, 0, 0, 1, dps.KILL)
  refuses("inner", dps.Set, ball, { center = { 9, 9, 9 }, inner = 2 })
  expect({ dps.Count(r.os), table.unpack(dps.Get(ball).center) }, { 1, 0, 0, 0 })
end)

case("a ray meets the set as it is after each change", function()
  math.randomseed(8)
  local r = rig()
  local balls = {}
  for _ = 1, 600 do
    local lane = math.random(40)
    local height = math.random(50)
    if not balls[lane] then
      balls[lane] = { handle = r:add("Sphere", 3 * lane, height, 0, 0, 1, dps.COLLIDE, 0, 1, 0), top = height + 1 }
    elseif math.random(3) == 1 then
      dps.Remove(balls[lane].handle)
      balls[lane] = nil
    else
      dps.MoveTo(balls[lane].handle, 3 * lane, height, 0, true)
      balls[lane].top = height + 1
    end
    for _, aimed in ipairs({ lane, math.random(40) }) do
      local _, y = dps.Raycast(r.os, 3 * aimed, 100, 0, 0, -1, 0, 200)
      expect(y, balls[aimed] and balls[aimed].top, 1e-3)
    end
  end
end)
