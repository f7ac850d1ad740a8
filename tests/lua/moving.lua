-- Colliders that move.

local t = require("testing")
local case = t.case
local expect = t.expect
local rig = t.rig
local direction = t.direction
local vessels = require("vessels")

-- Returns a function that moves all of a set's objects by an offset from where they are now.
local function carrier(objects)
  local starts = {}
  for object in dps.Each(objects) do
    local shape = dps.Get(object)
    starts[object] = shape.center or shape.point or shape.origin or shape.base or shape.a
  end
  return function(by)
    for object, at in pairs(starts) do
      dps.MoveTo(object, at[1] + by[1], at[2] + by[2], at[3] + by[3])
    end
  end
end

-- Every force, for a vessel of size s round the point x, y, z.
local function forces(s, x, y, z)
  return {
    { "Wind", 9 * s, 0, s, 3 },
    { "Damping", 5 },
    { "Vortex", x, y, z, 0, 1, 0, 9 * s ^ 3, s },
    { "Tornado", x, y - s, z, x, y + s, z, s, 9 * s, 9 * s, 5 },
    { "Explosion", x, y, z, s, 99 * s ^ 3, s, s },
    { "OrbitPoint", x, y, z, -50 * s ^ 3, s },
    { "OrbitLine", x, y, z, 1, 0, 0, -50 * s ^ 3, s },
    { "Jet", x, y, z, 99 * s ^ 3, 0, 0, s },
    { "Gravitate", -s ^ 3, s },
    { "Follow", 9 * s ^ 3, s },
    { "MatchVelocity", 9, s },
    { "Turbulence", 50 * s, s },
    { "RandomAccel", 9 * s, 9 * s, 9 * s },
    { "RandomDisplace", s, s, s },
    { "RandomDisplace", s / 50, s / 50, s / 50 },
    { "RandomVelocity", 0, -s, 0, s, s, s },
    { "SpeedLimit", s, 9 * s },
    { "TargetVelocity", 0, 0, 5 * s, 9 },
    { "Restore", 0.5 },
    {
      "ForceFunc",
      function()
        return 30 * s, 0, 0
      end,
    },
    {
      "Kernel",
      function(p, dt)
        p.vy = p.vy + 99 * s * dt * dps.kernel.normal()
      end,
    },
  }
end

case("nothing leaves a moving vessel under any force, nor does what its callbacks add", function()
  math.randomseed(5)
  for trial = 1, 210 do
    local r = rig()
    local splashes = rig()
    local size = 10 ^ (4 * math.random() - 2)
    local far = size * ({ 0, 1, 30 })[math.random(3)]
    local c = { far * math.random(), far * math.random(), far * math.random() }
    local friction = ({ 0, 0.3 })[math.random(2)]
    local resilience = ({ 0, 0, 0.5, 1 })[math.random(4)]
    local outness = vessels[trial % #vessels + 1](r, c, size, dps.COLLIDE, friction, resilience, 0)
    local all = forces(size, table.unpack(c))
    local down = direction()
    local move = carrier(r.os)
    r:add("Gravity", 30 * size * down[1], 30 * size * down[2], 30 * size * down[3])
    r:add(table.unpack(all[trial % #all + 1]))
    splashes.fs = r.fs
    splashes.os = r.os
    dps.LoadDefaults()
    dps.MaxParticles(splashes.ps, 30)
    dps.CollideFunc(function()
      dps.Lifetimef(0.2)
      splashes:launch({ table.unpack({ dps.GetContact() }, 1, 3) })
    end)
    dps.VelocityDev(5 * size, 5 * size, 5 * size)
    for _ = 1, 20 do
      r:launch(c)
    end

    local ways = { direction(), direction() }
    local reach = size * ({ 0.1, 1, 20 })[math.random(3)]
    local by = {}
    local order = trial % 4 < 2 and { r, splashes } or { splashes, r }
    for tick = 1, 90 do
      for axis = 1, 3 do
        by[axis] = reach * (ways[1][axis] * math.sin(tick / 9) + ways[2][axis] * math.sin(tick / 4))
      end
      move(by)
      order[1]:step()
      order[2]:step()
      for _, system in ipairs(tick % 10 == 0 and order or {}) do
        for p in dps.Each(system.ps) do
          local x, y, z = dps.GetPosition(p)
          local out = outness(x - c[1] - by[1], y - c[2] - by[2], z - c[3] - by[3])
          assert(out < 1.002, ("%s escaped in trial %d"):format(system == r and "one" or "a splash", trial))
        end
      end
    end
    expect(dps.Count(r.ps), 20)
  end
end)

case("a contact is where the collider has carried it by the end of the step", function()
  for _, action in ipairs({ dps.COLLIDE, dps.KILL }) do
    local r = rig()
    local contact = nil
    local lift = r:add("Plane", 0, 0, 0, 0, 1, 0, action, 0, 0, 0)
    local function note()
      contact = { dps.GetContact() }
    end
    dps.CollideFunc(note)
    dps.DieFunc(note)
    r:launch({ 0, 1, 0 }, { 0, -2, 0 })
    dps.MoveTo(lift, 3, 2, 0)
    r:step(1)
    expect(contact, { 2.25, 2, 0, 0, 1, 0, 4, lift })
  end
end)

case("a contact on a still floor is pushed along by a paddle that sweeps over it", function()
  local r = rig()
  local first = nil
  r:add("Plane", 0, 0, 0, 0, 1, 0, dps.COLLIDE, 0, 0, 0)
  local paddle = r:add("Plane", -1, 0, 0, 1, 0, 0, dps.COLLIDE, 0, 0, 0)
  dps.CollideFunc(function()
    first = first or { dps.GetContact() }
  end)
  r:launch({ 0, 0.1, 0 }, { 0, -1, 0 })
  dps.MoveTo(paddle, 2, 0, 0)
  r:step(1)
  expect({ table.unpack(first, 1, 6) }, { 2, 0, 0, 0, 1, 0 })
end)

case("each system sees all the travel since its own last iteration", function()
  local r = rig()
  local rare = rig()
  rare.os = r.os
  local lift = r:add("Plane", 0, 0, 0, 0, 1, 0, dps.COLLIDE, 0, 0, 0)
  local p = r:launch({ 0, 0.5, 0 })
  local q = rare:launch({ 0, 0.5, 0 })
  rare:step()
  for height = 1, 5 do
    dps.MoveTo(lift, 0, height, 0)
    r:step()
    dps.Set(p, { velocity = { 0, 0, 0 } })
  end
  rare:step()
  expect({ select(2, dps.GetPosition(p)), (select(2, dps.GetPosition(q))) }, { 5, 5 })
end)
