-- Hundreds of other effects, over ground and under weather that they all share. Each missile is an
-- instance that this script flies, and each hit another, which goes when its sparks have gone.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 30.0, { min = 1, max = 600 })

local GRAVITY = 9.8
local SIDE = 40
local k = dps.kernel

local weather = dps.GenForceSet()
local terrain = dps.GenObjectSet()
dps.Name(weather, "air")
dps.Name(terrain, "terrain")

local function corner(x, z)
  local function height(dx, dz)
    return 1.6 * k.noise(0.11 * (x + dx), 0, 0.11 * (z + dz))
  end
  dps.Color4f(0.45, 0.44, 0.46, k.smoothstep(SIDE / 2, SIDE / 3, math.sqrt(x * x + z * z)))
  dps.Normal3f(height(-0.5, 0) - height(0.5, 0), 1, height(0, -0.5) - height(0, 0.5))
  dps.Vertex3f(x, height(0, 0), z)
end

local hills = dps.NewMesh(function()
  dps.Layer(-1)
  for z = -SIDE / 2, SIDE / 2 - 1 do
    dps.Begin(dps.TRIANGLE_STRIP)
    for x = -SIDE / 2, SIDE / 2 do
      corner(x, z)
      corner(x, z + 1)
    end
    dps.End()
  end
end)

dps.NewObjectSet(terrain)
dps.NewMeshShape(hills, 0, 0, 0, dps.COLLIDE, 0.25, 0.4, 0)
dps.EndObjectSet()

dps.NewForceSet(weather)
dps.NewGravity(0.6, -0.6 * GRAVITY, 0)
dps.EndForceSet()

dps.Environment(weather, terrain)

local armies = {}
for side, color in pairs({ [-1] = { 1, 0.6, 0.2 }, [1] = { 0.3, 0.65, 1 } }) do
  armies[side] = {
    missile = dps.LoadEffect("parts/missile.lua", { color = color }),
    impact = dps.LoadEffect("parts/impact.lua", { color = color }),
  }
end

local blast = dps.LoadEffect("explosion", { ground = false, sparks = 60, debris = 3 })

dps.On("start", function()
  local own = dps.Instance()
  own.flying = {}
  own.owed = 0
end)

dps.Every(0, function()
  local own = dps.Instance()
  own.owed = own.owed + rate / 60
  while own.owed >= 1 do
    local side = math.random(2) * 2 - 3
    local place = k.vec(14 * side, 2, 8 * math.random() - 4)
    local velocity = k.vec(-side * (6 + 5 * math.random()), 7 + 4 * math.random(), 7 * math.random() - 3.5)
    local instance = dps.Spawn(armies[side].missile, { position = place })
    local missile = { instance = instance, place = place, velocity = velocity }
    own.flying[missile] = armies[side]
    own.owed = own.owed - 1
  end
end)

dps.On("update", function(dt)
  local flying = dps.Instance().flying
  for missile, army in pairs(flying) do
    missile.velocity = missile.velocity - k.vec(0, GRAVITY * dt, 0)
    local from = missile.place
    local way = missile.velocity * dt
    local x, y, z = dps.Raycast(terrain, from.x, from.y, from.z, way.x, way.y, way.z, k.length(way))
    missile.place = from + way
    if x then
      local is_large = math.random() < 0.012
      dps.Spawn(is_large and blast or army.impact, { position = { x, y + 0.02, z }, scale = is_large and 0.5 or 1 })
      dps.Emit("barrage:hit", x, y, z)
    end
    if not dps.IsAlive(missile.instance) then
      flying[missile] = nil
    elseif x or from.y < -5 then
      dps.Stop(missile.instance)
      flying[missile] = nil
    else
      dps.MoveTo(missile.instance, table.unpack(missile.place))
    end
  end
end)

local grain = scene.grain(2, 0.14)

dps.Prewarm(3)
dps.LookAt(0, 9, 22, 0, 2.5, 0)
dps.ClearColor(0.03, 0.035, 0.065)
dps.Sun(1, -0.4, -0.2, 0.5, 0.55, 0.75)
dps.Ambient(0.14, 0.15, 0.22)
scene.film(0.5)

dps.On("draw", function()
  dps.Shader(grain)
  dps.DrawMesh(hills)
end)
