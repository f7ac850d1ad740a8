-- Carriers and their children, aimed bursts, and the forces that steer.

local t = require("testing")
local case, expect, refuses = t.case, t.expect, t.refuses

local templates = t.rig()
local ONCE = { bursts = { { 0, 1 } } }

-- A point that gives births along +Y, with the present state, and so far along X from where it is put.
local function point(offset, speed, settings)
  if offset ~= 0 then
    dps.BirthKernel(function(p)
      p.x = p.x + offset
    end)
  end
  local source = templates:add("Disc", 0, 0, 0, 0, 1, 0, 0, 0, dps.SOURCE, 0, speed, 0)
  dps.Set(source, settings or {})
  dps.LoadDefaults()
  return source
end

local function run(seconds, ...)
  for _ = 1, math.floor(60 * seconds + 0.5) do
    for _, rig in ipairs({ ... }) do
      rig:step()
    end
  end
end

local function only(rig)
  expect(dps.Count(rig.ps), 1)
  return dps.Each(rig.ps)()
end

case("a child follows the parts of its carrier that it is attached to", function()
  for _, row in ipairs({
    { "all", { 3, 0, -2 } },
    { "position", { 4, 0, 0 } },
    { { "position", "scale" }, { 5, 0, 0 } },
    { { "position", "orientation" }, { 3, 0, -1 } },
  }) do
    local carriers, children = t.rig(), t.rig()
    dps.Emitter(point(1, 0, ONCE), children.ps, { attach = row[1] })
    dps.Spin3f(0, 90, 0)
    dps.Scale3f(2, 2, 2)
    carriers:launch({ 0, 0, 0 }, { 3, 0, 0 })
    dps.LoadDefaults()
    run(1, carriers, children)
    expect({ dps.GetPosition(only(children)) }, row[2], 1e-3)
  end
end)

case("frames nest, and stay as they were when a carrier dies", function()
  local sun, planets, moons = t.rig(), t.rig(), t.rig()
  dps.Emitter(point(1, 0, ONCE), moons.ps, { attach = "all" })
  dps.Spin3f(0, 90, 0)
  dps.Emitter(point(4, 0, ONCE), planets.ps, { attach = "all" })
  dps.Spin3f(0, 90, 0)
  dps.Lifetimef(1)
  sun:launch({ 0, 0, 0 })
  run(1, sun, planets, moons)
  expect({ dps.GetPosition(only(moons)) }, { -1, 0, -4 }, 1e-3)
  run(1, sun, planets, moons)
  expect(dps.Count(sun.ps), 0)
  expect({ dps.GetPosition(only(moons)) }, { 0, 0, -3 }, 1e-3)
end)

case("forces act in the carrier's frame, and objects do not act", function()
  local carriers, children = t.rig(), t.rig()
  children:add("TargetVelocity", 0, 1, 0, 1e6)
  children:add("Plane", -0.5, 0, 0, 1, 0, 0, dps.KILL)
  dps.Emitter(point(0, 1, ONCE), children.ps, { attach = "all" })
  dps.Rotationf(90)
  carriers:launch({ 0, 0, 0 })
  run(1, carriers, children)
  expect({ dps.GetPosition(only(children)) }, { -1, 0, 0 }, 1e-3)
  expect({ dps.GetVelocity(only(children)) }, { -1, 0, 0 }, 1e-3)
  dps.Set(only(children), { position = { 5, 6, 7 } })
  expect(dps.Get(only(children)).position, { 5, 6, 7 }, 1e-4)
end)

case("children that die with their carrier run their callbacks, however it goes", function()
  for _, finish in ipairs({ dps.Kill, dps.Remove }) do
    local carriers, children = t.rig(), t.rig()
    local deaths = 0
    dps.DieFunc(function()
      deaths = deaths + 1
    end)
    dps.Emitter(point(0, 1, { bursts = { { 0, 5 } } }), children.ps, { die = true })
    local first = carriers:launch({ 0, 0, 0 })
    carriers:launch({ 1, 0, 0 })
    dps.LoadDefaults()
    run(0.1, carriers, children)
    finish(first)
    run(0.1, carriers, children)
    expect({ dps.Count(children.ps), deaths }, { 5, 5 })
  end
end)

case("each impact gives its births along the normal, and sliding gives none", function()
  local carriers, children = t.rig(), t.rig()
  carriers:add("Gravity", -10, 0, 0)
  carriers:add("Plane", 0, 0, 0, 1, 0, 0, dps.COLLIDE, 0, 0, 0)
  dps.Emitter(point(0, 2), children.ps, { on = "impact", count = 3 })
  carriers:launch({ 1, 0, 0 }, { 0, 1, 0 })
  run(2, carriers)
  expect(dps.Count(children.ps), 3)
  for child in dps.Each(children.ps) do
    expect({ dps.GetVelocity(child) }, { 2, 0, 0 }, 1e-5)
  end
end)

case("births at a death have the carrier's drawn colour", function()
  local carriers, children = t.rig(), t.rig()
  dps.Color3f(1, 0.5, 1)
  dps.Emitter(point(0, 0), children.ps, { on = "death", color = true })
  dps.ColorOverLife({ { 1, 1, 1 }, { 0.5, 0.5, 0 } })
  dps.Lifetimef(0.5)
  carriers:launch({ 0, 0, 0 }, { 2, 0, 0 })
  run(1, carriers)
  expect({ dps.GetColor(only(children)) }, { 0.5, 0.25, 0, 1 }, 0.01)
  expect({ dps.GetPosition(only(children)) }, { 1, 0, 0 }, 0.04)
end)

case("a kernel may read its parent's attribute before the script has set it", function()
  local carriers, children = t.rig(), t.rig()
  dps.BirthKernel(function(p)
    p.size = p.parent.heat + p.parent.vx
  end)
  dps.Emitter(point(0, 0, ONCE), children.ps)
  dps.Attribute("heat", 3)
  carriers:launch({ 0, 0, 0 }, { 2, 0, 0 })
  run(0.1, carriers)
  expect(dps.Get(only(children)).size, 5)
end)

case("a burst is aimed by the shortest way, straight down too", function()
  for _, way in ipairs({ { 0, -1, 0 }, { 0, 1, 0 }, t.direction(), t.direction() }) do
    local rig = t.rig()
    dps.Burst(point(0, 1), rig.ps, 1, 1, 2, 3, 7 * way[1], 7 * way[2], 7 * way[3])
    expect({ dps.GetVelocity(only(rig)) }, way, 1e-5)
  end
end)

case("a seeker's velocity relaxes toward its target, at any step", function()
  for _, rate in ipairs({ 30, 240 }) do
    local rig = t.rig()
    rig:add("Seek", 1000, 0, 0, 4, 2)
    local seeker = rig:launch({ 0, 0, 0 })
    rig:run(1, rate)
    expect({ dps.GetVelocity(seeker) }, { 4 * (1 - math.exp(-2)), 0, 0 }, 1e-4)
  end
end)

case("a path leads through its points at its speed, and lets go at its end", function()
  local rig = t.rig()
  local points = { { 0, 0, 0 }, { 2, 2, 0 }, { 4, 0, 1 }, { 6, 0, 1 }, { 8, 0, 1 } }
  rig:add("Path", points, 3, 40)
  local rider = rig:launch(points[1])
  local nearest = { 9, 9, 9, 9, 9 }
  rig:run(6, 120, function()
    local x, y, z = dps.GetPosition(rider)
    for index, place in ipairs(points) do
      nearest[index] = math.min(nearest[index], t.length(x - place[1], y - place[2], z - place[3]))
    end
  end)
  expect(nearest, { 0, 0, 0, 0, 0 }, 0.1)
  expect({ dps.GetVelocity(rider) }, { 3, 0, 0 }, 0.05)
end)

case("a carrier with no size leaves its children's numbers finite", function()
  local carriers, children = t.rig(), t.rig()
  dps.Emitter(point(1, 1, ONCE), children.ps, { attach = "all", turn = true })
  dps.Scale3f(0, 0, 0)
  carriers:launch({ 1, 2, 3 })
  run(0.1, carriers, children)
  dps.Set(only(children), { position = { 5, 5, 5 }, velocity = { 1, 1, 1 } })
  run(0.1, carriers, children)
  expect({ dps.GetPosition(only(children)) }, { 1, 2, 3 })
end)

case("emitters that carry each other stop at a limit", function()
  local source = point(0, 0, ONCE)
  refuses("64", function()
    for _ = 1, 100 do
      dps.Emitter(source)
      dps.Recapture(source)
    end
  end)
end)

case("bad emitters, directions and paths are refused", function()
  local rig = t.rig()
  local source = point(0, 0)
  refuses("'birth'", dps.Emitter, source, rig.ps, { on = "birth" })
  refuses("count needs", dps.Emitter, source, rig.ps, { count = 2 })
  refuses("orientation", dps.Emitter, source, rig.ps, { attach = { "turn" } })
  refuses("direction", dps.Burst, source, rig.ps, 1, 0, 0, 0, 0, 0, 0)
  refuses("two points", rig.add, rig, "Path", { { 1, 2, 3 } }, 1, 1)
  refuses("two points", rig.add, rig, "Path", { { 1, 2, 3 }, { 1, 2, 3 } }, 1, 1)
  for _ = 1, 16 do
    dps.AddEmitter(source)
  end
  refuses("16", dps.AddEmitter, source)
end)

case("a series gives its births at the ends of steps, at age 0", function()
  local r = t.rig()
  local source = r:add("Sphere", 0, 0, 0, 0, 0, dps.SOURCE, 1000, 0, 0)
  dps.Set(source, { series = { count = 5, delay = 0.25, gap = 0.05 } })
  expect(dps.Get(source).series.gap, { 0.05, 0.05 })
  local counts = {}
  r:run(0.6, 10, function()
    counts[#counts + 1] = dps.Count(r.ps)
  end)
  expect(counts, { 0, 0, 2, 4, 5, 5 })
  expect(dps.Get(dps.Each(r.ps)()).age, 0.3)
  refuses("gap", dps.Set, source, { series = {} })
  refuses("greatest", dps.Set, source, { series = { count = 1, delay = { 2, 1 } } })
end)
