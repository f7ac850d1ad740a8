-- Meshes, pictures and lines as shapes; turning; sticking; rays.

local t = require("testing")
local case = t.case
local expect = t.expect
local refuses = t.refuses
local rig = t.rig
local k = dps.kernel

local cube = dps.NewMesh(function()
  dps.SolidCube(2)
end)

-- About Z, then X, then Y; or back again.
local function turned(v, degrees, back)
  v = { table.unpack(v) }
  for _, axis in ipairs(back and { 2, 1, 3 } or { 3, 1, 2 }) do
    local angle = math.rad(degrees[axis]) * (back and -1 or 1)
    local a = axis % 3 + 1
    local b = (axis + 1) % 3 + 1
    v[a], v[b] = v[a] * math.cos(angle) - v[b] * math.sin(angle), v[a] * math.sin(angle) + v[b] * math.cos(angle)
  end
  return v
end

case(
  "nothing leaves a closed mesh or a turned container, at edges and corners too, while it moves and turns",
  function()
    local function box(v)
      return math.max(math.abs(v[1]), math.abs(v[2]), math.abs(v[3])) - 1
    end
    local vessels = {
      { cube, box },
      {
        dps.NewMesh(function()
          dps.SolidSphere(1.5)
        end),
        function(v)
          return k.length(v) - 1.5
        end,
      },
      {
        dps.NewMesh(function()
          dps.Translatef(0, 0, -1)
          dps.SolidCone(1.5, 3)
        end),
        function(v)
          return math.max(-1 - v[3], t.length(v[1], v[2], 0) - (2 - v[3]) / 2)
        end,
      },
      {
        nil,
        function(v)
          return box(k.vec(table.unpack(v)) - 1)
        end,
      },
    }
    math.randomseed(4)
    for trial = 0, 47 do
      local r = rig()
      local mesh, outside = table.unpack(vessels[trial % 4 + 1], 1, 2)
      local friction = math.random() * 0.3
      local resilience = ({ 0, 0.5, 1 })[trial % 3 + 1]
      local vessel = mesh and r:add("MeshShape", mesh, 0, 0, 0, dps.COLLIDE, friction, resilience, 0)
        or r:add("Cube", 0, 0, 0, 2, 2, 2, dps.COLLIDE, friction, resilience, 0)
      if not mesh then
        dps.Set(vessel, { inverted = true })
      end
      r:add("Gravity", 0, -30, 0)
      -- Straight at the corners, the edges and the poles, and then anywhere.
      local middle = mesh and { 0, 0, 0 } or { 1, 1, 1 }
      for n = 0, 26 do
        r:launch(middle, k.vec(n % 3 - 1, n // 3 % 3 - 1, n // 9 - 1) * 90)
      end
      dps.VelocityDev(20, 20, 20)
      dps.Velocity3f(0, 0, 0)
      r:add("Particles", 40)
      dps.VelocityDev(0, 0, 0)
      -- With others far away, a mesh filters the paths that are near it.
      local others = trial // 4 % 2 * 40
      for _ = 1, others do
        r:launch({ 0, -1e4, 0 })
      end
      local place = k.vec(0, 0, 0)
      local degrees = k.vec(0, 0, 0)
      local pace = ({ 0, 1, 8, 60 })[trial // 12 + 1]
      r:run(1.5, 60, function()
        place = place + k.vec(0.02, 0.01 * k.normal(), 0) * pace
        degrees = degrees + k.vec(1, 2 * math.random(), -0.7) * pace
        dps.MoveTo(vessel, table.unpack(place))
        dps.TurnTo(vessel, table.unpack(degrees))
      end)
      r:step()
      expect(dps.Count(r.ps), 67 + others)
      local inside = 0
      for p in dps.Each(r.ps) do
        if outside(turned(k.vec(dps.GetPosition(p)) - place, degrees, true)) < 1e-3 then
          inside = inside + 1
        end
      end
      assert(inside == 67, "one has left in trial " .. trial)
    end
  end
)

case("a mesh kills, and is steered round", function()
  local r = rig()
  local wall = r:add("MeshShape", cube, 5, 0, 0, dps.KILL)
  local hitting = r:launch({ 0, 0.5, 0 }, { 9, 0, 0 })
  local passing = r:launch({ 0, 1.01, 0 }, { 9, 0, 0 })
  r:run(1)
  expect({ dps.IsAlive(hitting), dps.IsAlive(passing) }, { false, true })
  dps.Set(wall, { action = dps.AVOID, magnitude = 200, lookahead = 2 })
  local p = r:launch({ -5, 0.3, 0.1 }, { 5, 0, 0 })
  r:run(3, 60, function()
    local x, y, z = dps.GetPosition(p)
    assert(math.max(math.abs(x - 5), math.abs(y), math.abs(z)) > 1)
  end)
  assert(dps.GetPosition(p) > 7)
end)

case("a mesh gives birth on its surface, heading outward", function()
  local r = rig()
  dps.Burst(
    r:add(
      "MeshShape",
      dps.NewMesh(function()
        dps.SolidSphere(1)
      end),
      0,
      3,
      0,
      dps.SOURCE,
      0,
      1,
      0
    ),
    r.ps,
    4000
  )
  expect(
    r:spread(function(p)
      return k.dot(k.vec(0, -3, 0) + p.position, p.velocity)
    end),
    { 0.985, 0 },
    0.01
  )
  expect(
    r:spread(function(p)
      return p.position[2]
    end),
    { 3, math.sqrt(1 / 3) },
    0.03
  )
end)

case("a picture gives birth in proportion to its alpha", function()
  local r = rig()
  local picture = dps.NewTexture(2, 1, function(u)
    if u < 0.5 then
      return 1, 0, 0, 0.2
    else
      return 0, 1, 0, 0.8
    end
  end)
  dps.Burst(r:add("ImageShape", picture, 0, 0, 0, 2, 0, 0, 0, 1, 0, dps.SOURCE, 0, 0, 0), r.ps, 5000)
  expect(
    r:spread(function(p)
      return p.color[1]
    end)[1],
    0.2,
    0.02
  )
  expect(
    r:spread(function(p)
      return math.floor(p.position[1]) - p.color[2] + p.color[4]
    end),
    { 1, 0 }
  )
  expect(
    r:spread(function(p)
      return p.position[2]
    end),
    { 0.5, math.sqrt(1 / 12) },
    0.02
  )
end)

case("a line sprays away from itself", function()
  local r = rig()
  dps.Burst(r:add("Line", 0, 0, 0, 6, 0, 0, dps.SOURCE, 0, 2, 0), r.ps, 4000)
  expect(
    r:spread(function(p)
      return p.position[1]
    end),
    { 3, math.sqrt(3) },
    0.08
  )
  expect(
    r:spread(function(p)
      return p.velocity[1] + k.length(p.velocity)
    end),
    { 2, 0 }
  )
end)

case("a turning source sweeps an even arc, and its particles may inherit the turn", function()
  local r = rig()
  local source = r:add("Cone", 1, 0, 0, 0, 0, 0, 0, 1e-6, dps.SOURCE, 9, 1, 0)
  dps.TurnTo(source, 0, 0, 90)
  r:step(1)
  local n = 0
  for p in dps.Each(r.ps) do
    n = n + 1
    expect({ dps.GetVelocity(p) }, turned({ 1, 0, 0 }, { 0, 0, 10 * n }), 1e-4)
  end
  expect(n, 9)
  r = rig()
  source = r:add("Line", 0, 0, 0, 1, 0, 0, dps.SOURCE, 4000, 0, 0)
  dps.Set(source, { inherit = 1 })
  dps.TurnTo(source, 0, 90, 0)
  r:step(1)
  expect(
    r:spread(function(p)
      return k.length(p.velocity)
    end)[1],
    math.pi / 4,
    0.02
  )
end)

case("a wide turn does not reach what is beyond the shape", function()
  local r = rig()
  local bat = r:add("MeshShape", cube, 0, 0, 0, dps.KILL)
  local p = r:launch({ 3, 0, 0 })
  dps.TurnTo(bat, 0, 0, 179)
  r:step()
  assert(dps.IsAlive(p))
end)

case("what sticks is carried and turned, until it is let go", function()
  local r = rig()
  local box = r:add("MeshShape", cube, 0, 0, 0, dps.COLLIDE, 0, 1, 0)
  dps.Set(box, { stick = true, align = true })
  dps.Spin3f(50, 60, 70)
  local p = r:launch({ 3, 0.5, 0 }, { -9, 0, 0 })
  r:run(1)
  r:add("Gravity", 0, -10, 0)
  dps.MoveTo(box, 0, 0, 4)
  dps.TurnTo(box, 0, 0, 90)
  r:run(1)
  local now = dps.Get(p)
  expect(now.position, { -0.5, 1, 4 }, 1e-4)
  expect(turned({ 0, 0, 1 }, now.orientation), { 0, 1, 0 }, 1e-4)
  expect({ k.length(now.tumble), k.length(now.velocity) }, { 0, 0 })
  dps.Remove(box)
  r:step(0.5)
  expect({ dps.GetVelocity(p) }, { 0, -5, 0 })
end)

case("what comes to rest lies flat, and what bounces does not", function()
  local r = rig()
  r:add("Gravity", 0, -10, 0)
  dps.Set(r:add("Plane", 0, 0, 0, 0.6, 0.8, 0, dps.COLLIDE, 1, 0.5, 0), { align = true })
  dps.Spin3f(100, 0, 0)
  local p = r:launch({ 0, 1, 0 })
  r:run(0.5)
  expect(dps.Get(p).tumble, { 100, 0, 0 })
  r:run(3)
  expect(turned({ 0, 0, 1 }, dps.Get(p).orientation), { 0.6, 0.8, 0 }, 1e-4)
end)

case("a ray finds the first collider as it stands now", function()
  local r = rig()
  r:add("Plane", 1, 0, 0, 1, 0, 0, dps.KILL)
  local box = r:add("MeshShape", cube, 9, 0, 0, dps.COLLIDE, 0, 1, 0)
  local wall = r:add("Plane", 5000, 0, 0, 1, 0, 0, dps.COLLIDE, 0, 1, 0)
  dps.MoveTo(box, 17, 0, 0)
  expect({ dps.Raycast(r.os, 0, 0, 0, 3, 0, 0) }, { 16, 0, 0, -1, 0, 0, box })
  dps.TurnTo(box, 0, 0, 45)
  expect({ dps.Raycast(r.os, 0, 1, 0, 3, 0, 0) }, { 18 - math.sqrt(2), 1, 0, -math.sqrt(0.5), math.sqrt(0.5), 0, box })
  expect({ dps.Raycast(r.os, 0, 2, 0, 1, 0, 0) }, { 5000, 2, 0, -1, 0, 0, wall })
  expect({ dps.Raycast(r.os, 0, 0, 0, 1, 0, 0, 15), dps.Raycast(r.os, 0, 0, 0, -1, 0, 0) }, {})
  refuses("direction", dps.Raycast, r.os, 0, 0, 0, 0, 0, 0)
end)

case("an empty shape, or an action that it does not have, is refused", function()
  local r = rig()
  local flat = dps.NewMesh(function()
    dps.Begin(dps.TRIANGLES)
    for x = 1, 3 do
      dps.Vertex3f(x, 0, 0)
    end
    dps.End()
  end)
  refuses("no triangle", r.add, r, "MeshShape", flat, 0, 0, 0, dps.KILL)
  refuses(
    "wholly transparent",
    r.add,
    r,
    "ImageShape",
    dps.NewText(" "),
    0,
    0,
    0,
    1,
    0,
    0,
    0,
    1,
    0,
    dps.SOURCE,
    1,
    0,
    0
  )
  refuses("all that a picture can be", r.add, r, "ImageShape", dps.STAR, 0, 0, 0, 1, 0, 0, 0, 1, 0, dps.KILL)
  refuses("all that a line can be", r.add, r, "Line", 0, 0, 0, 1, 0, 0, dps.COLLIDE, 0, 0, 0)
  expect(dps.Count(r.os), 0)
  refuses("no inside", dps.Set, r:add("MeshShape", cube, 0, 0, 0, dps.KILL), { inverted = true })
end)
