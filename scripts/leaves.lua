-- Gusts blow leaves through a wood. The hills are one mesh, which is drawn and is also the collider.
-- With `align`, a leaf that comes to rest lies flat on it. The litter beneath is decals.
-- It is scenery: its particles last for ever.

local scene = require("lib.scene")

dps.Pooled()
local count = dps.Param("count", 9000, { min = 100, max = 100000 })
local wind = dps.Param("wind", 1.0, { min = 0, max = 3 })

local REACH = 18
local k = dps.kernel

local leaves, foliage = dps.GenParticleSystem(2)
local air = dps.GenForceSet()
local land = dps.GenObjectSet()
dps.Name(leaves, "leaves")
dps.Name(foliage, "foliage")
dps.Name(air, "air")
dps.Name(land, "land")

-- This serves plain numbers for the mesh, and symbols in the kernels.
local function height(x, z)
  return 1.5 * k.noise(x / 7, 0.5, z / 7) + 0.3 * k.noise(x / 2.5, 3.5, z / 2.5) - 0.06 * z
end

local hills = scene.land(160, height, function(x, _, z)
  local dry = 0.5 + 0.5 * k.noise(x / 2.5, 9, z / 2.5)
  return k.mix(0.3, 0.5, dry), k.mix(0.4, 0.46, dry), 0.18
end)

dps.NewObjectSet(land) -- a little above the grass, so that the leaves are not lost in it
local slopes = dps.NewMeshShape(hills, 0, 0.06, 0, dps.COLLIDE, 0.5, 0, 0)
dps.Set(slopes, { align = true })
dps.EndObjectSet()

dps.Texture(dps.NewTexture(64, 64, function(u, v)
  local side = math.abs(u - 0.5)
  local along = math.max(0, (v - 0.14) / 0.86)
  local rib = (v - side) * 7 % 1
  local blade = 0.4 * math.sin(math.pi * along ^ 0.75) * (1 - 0.12 * rib)
  local stalk = v < 0.5 and 0.02 or 0
  local is_vein = side < 0.018 or rib < 0.14
  local shade = is_vein and 0.7 or 1
  return shade, shade, shade, k.clamp((math.max(blade, stalk) - side) * 64, 0, 1)
end))
dps.Palette({ "#e8641b", "#f5a623", "#c2331c", "#f2c94c", "#a3541f" })
dps.Sprite(dps.FREE)
dps.Lit(0.8)
dps.CastShadow(0.85)
dps.Sizef(0.32, 0.05)
dps.BrightnessDev(0.1)
dps.Rotation3f(0, 0, 0, 180, 180, 180)
dps.BirthKernel(function(p)
  p.x = REACH * (2 * k.random() - 1)
  p.z = REACH * (2 * k.random() - 1)
  p.y = height(p.x, p.z) + 0.2 + k.random()
end)

dps.NewParticleSystem(leaves)
dps.NewParticles(count)
dps.EndParticleSystem()

-- Each tree is a few boughs, with a cloud of leaves round the end of each.
local TREES = {
  { -7.5, 3 },
  { 8, 0 },
  { -2.5, -7 },
  { 4.5, -13 },
  { -12, -9 },
  { 14, -12 },
  { -7, -22 },
  { 10, -26 },
  { -20, -20 },
}
local BOUGHS = 6

local function bough(x, z, number)
  local angle = 2.4 * number + x
  local reach = 2.6 * (1 - number / (BOUGHS + 1)) ^ 0.5
  return k.vec(x + reach * math.cos(angle), height(x, z) + 4.4 + 0.5 * number, z + reach * math.sin(angle))
end

local function limb(from, to, radius)
  local way = to - from
  dps.PushMatrix()
  dps.Translatef(table.unpack(from))
  dps.Rotatef(math.deg(math.acos(way.z / k.length(way))), -way.y, way.x, 0)
  dps.SolidCylinder(radius, 0.4 * radius, k.length(way))
  dps.PopMatrix()
end

local trunks = dps.NewMesh(function()
  dps.Color3f(0.36, 0.28, 0.22)
  for _, tree in ipairs(TREES) do
    local x, z = table.unpack(tree)
    local foot = k.vec(x, height(x, z) - 0.3, z)
    limb(foot, foot + k.vec(0, 6.5, 0), 0.4)
    for number = 1, BOUGHS do
      limb(foot + k.vec(0, 2.2 + 0.55 * number, 0), bough(x, z, number), 0.14)
    end
  end
end)

dps.NewParticleSystem(foliage)
dps.PushState()
dps.BirthKernel(nil)
dps.PositionDev(0.65, 0.4, 0.65)
for _, tree in ipairs(TREES) do
  for number = 1, BOUGHS do
    dps.Position3f(table.unpack(bough(tree[1], tree[2], number)))
    dps.NewParticles(380)
  end
end

dps.PopState()
dps.Sprite(dps.DECAL, 0.15)
dps.CastShadow(0)
dps.Lit(1)
dps.Color3f(0.7, 0.62, 0.55)
dps.Rotation3f(0, 0, 0, 0, 180, 0)
dps.BirthKernel(function(p)
  p.x = 11 * k.normal()
  p.z = 11 * k.normal()
  p.y = height(p.x, p.z)
end)
dps.NewParticles(9000)
dps.EndParticleSystem()

dps.NewForceSet(air)
dps.NewKernel(function(p, dt)
  local gust = wind * k.smoothstep(-0.1, 0.45, k.noise(p.x / 9 - 0.55 * p.time, 0.1 * p.time, p.z / 11))
  gust = gust * k.smoothstep(6, 1, p.y) -- so that none is carried out of sight
  local eddy = k.curl(p.x / 6, p.y / 6 - 0.2 * p.time, p.z / 6)
  local breeze = (k.vec(6, 3.2, 0) + 2.8 * eddy) * gust * k.mix(0.3, 1.5, k.seeded(1))
  p.velocity = p.velocity + ((breeze - p.velocity) * 2.4 - k.vec(0, 5, 0)) * dt

  -- It tumbles while it flies.
  local rate = k.select(p.contact, 0, 110 * k.length(p.velocity))
  p.tumble_x = rate * k.mix(0.4, 1.2, k.seeded(2))
  p.tumble_y = rate * (k.seeded(3) - 0.5)

  -- What blows off one side comes back on the other, above the ground.
  local x = (p.x + REACH) % (2 * REACH) - REACH
  local z = (p.z + REACH) % (2 * REACH) - REACH
  p.jump = k.gt(k.max(k.abs(p.x), k.abs(p.z)), REACH)
  p.position = k.select(p.jump, k.vec(x, height(x, z) + 1, z), p.position)
end)
dps.EndForceSet()

dps.LoadDefaults()
local grain = scene.grain(0.9, 0.2)

dps.Prewarm(3)
dps.LookAt(0, 3.4, 20, 0, 2.7, 0)
dps.Perspective(33)
dps.ClearColor("#a8c4e0")
dps.Fog("#a8c4e0", 0.003)
dps.Sun(1, -0.8, -0.35, 1.6, 1.42, 1.1)
dps.Ambient(0.48, 0.5, 0.6)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.15)

dps.On("draw", function()
  dps.Shader(grain)
  dps.DrawMesh(hills)
  dps.DrawMesh(trunks)
end)

dps.Play(foliage)
dps.Play(leaves, air, land)
