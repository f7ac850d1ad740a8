-- Gusts blow leaves over hills. The hills are one mesh, which is drawn and is also the collider.
-- With `align`, a leaf that comes to rest lies flat on it.
-- It is scenery: its particles last for ever.

dps.Pooled()
local count = dps.Param("count", 5000, { min = 100, max = 100000 })
local wind = dps.Param("wind", 1.0, { min = 0, max = 3 })

local REACH = 18
local STEP = 0.5
local k = dps.kernel

local leaves = dps.GenParticleSystem()
local air = dps.GenForceSet()
local land = dps.GenObjectSet()
dps.Name(leaves, "leaves")
dps.Name(air, "air")
dps.Name(land, "land")

-- This serves plain numbers for the mesh, and symbols in the kernels.
local function height(x, z)
  return 1.5 * k.noise(x / 7, 0.5, z / 7) + 0.3 * k.noise(x / 2.5, 3.5, z / 2.5) - 0.06 * z
end

local hills = dps.NewMesh(function()
  dps.Begin(dps.QUADS)
  for left = -REACH - 2, REACH + 2, STEP do
    for back = -REACH - 2, REACH + 2, STEP do
      for _, corner in ipairs({ { 0, 0 }, { 0, STEP }, { STEP, STEP }, { STEP, 0 } }) do
        local x, z = left + corner[1], back + corner[2]
        local y = height(x, z)
        local dry = 0.5 + 0.5 * k.noise(x / 1.5, 9, z / 1.5)
        dps.Color3f(k.mix(0.2, 0.36, dry), k.mix(0.3, 0.36, dry), 0.13)
        dps.Normal3f(y - height(x + 0.1, z), 0.07, y - height(x, z + 0.1))
        dps.Vertex3f(x, y, z)
      end
    end
  end
  dps.End()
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
dps.Sizef(0.42, 0.06)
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

dps.Prewarm(3)
dps.LookAt(0, 6, 16, 0, 0.6, 0)
dps.Perspective(36)
dps.ClearColor("#a9c4d6")

dps.On("draw", function()
  dps.Color3f(1, 1, 1)
  dps.DrawMesh(hills)
end)

dps.Play(leaves, air, land)
