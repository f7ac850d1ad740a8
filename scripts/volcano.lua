-- A volcano. Lava leaves a cone source and bounces down the mountain, where its bombs leave glowing
-- decals. Now and then an explosion force throws the fountain wide. The ash shades itself.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 1500, { min = 0, max = 6000 })
local interval = dps.Param("interval", 2.5, { min = 0.5, max = 10 })
local bounce = dps.Param("bounce", 0.3, { min = 0, max = 0.9 })

local k = dps.kernel

local lava, smoke, marks = dps.GenParticleSystem(3)
local forces, breeze = dps.GenForceSet(2)
local mountain, chimney, templates = dps.GenObjectSet(3)
dps.Name(lava, "lava")
dps.Name(smoke, "smoke")
dps.Name(marks, "marks")
dps.Name(forces, "air")
dps.Name(breeze, "breeze")
dps.Name(mountain, "mountain")
dps.Name(chimney, "chimney")
dps.Name(templates, "templates")

dps.NewForceSet(forces)
dps.NewGravity(0, -6, 0)
dps.EndForceSet()

dps.NewForceSet(breeze)
dps.NewWind(2.2, 2, -1.2, 0.5)
dps.NewTurbulence(0.9, 3)
dps.EndForceSet()

-- It is 0 along the gullies that run down from the crater, for the mesh and the shader alike.
local function ridge(x, z)
  local distance = k.sqrt(x * x + z * z) + 0.01
  return k.abs(k.noise(2.3 * x / distance + 0.5, 0.17 * distance, 2.3 * z / distance))
end

local function height(x, z)
  local distance = math.sqrt(x * x + z * z)
  local cone = 9.3 * math.exp(-distance / 6.5) - 3.6 * math.exp(-(distance / 1.15) ^ 2)
  local gullies = 1.1 * ridge(x, z) * k.smoothstep(0.5, 4, distance) * k.smoothstep(24, 8, distance)
  local ranges = 18 * k.smoothstep(30, 110, distance) * (0.4 + k.noise(x / 30, 1.5, z / 30))
  return cone + gullies + ranges + 0.3 * k.noise(0.8 * x, 0.5, 0.8 * z)
end

local land = scene.land(160, height, function()
  return 0.4, 0.35, 0.35
end)

local rock = dps.NewShader(function(s)
  local x, y, z = s.position.x, s.position.y, s.position.z
  local grain = k.noise(2.5 * x, 2.5 * y, 2.5 * z) + 0.7 * k.noise(8 * x, 8 * y, 8 * z)
  local shade = 1 + 0.22 * grain
  return s.r * shade, s.g * shade, s.b * shade, 1
end)

local streams = dps.NewShader(
  function(s)
    local x, y, z = s.position.x, s.position.y, s.position.z
    local crust = k.noise(4 * x, 5 * y + 1.2 * s.time, 4 * z)
    local distance = k.sqrt(x * x + z * z)
    local heat = (0.125 - 0.008 * distance + 0.05 * crust - ridge(x, z)) * 7 + k.smoothstep(1.5, 0.8, distance)
    return k.curve({ { 0.5, 0.08, 0, 0 }, { 1, 0.36, 0.02 }, { 2.6, 1.4, 0.1 }, { 5, 3.4, 0.6 } }, heat)
  end,
  nil,
  {
    vertex = function()
      return 0, 0.02, 0
    end,
  }
)

dps.NewObjectSet(templates)
dps.Sprite(dps.DECAL, 1)
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.CLOUD)
dps.Erode(dps.NOISE, 0.3)
dps.Color4f(1, 1, 1, 0.6)
dps.Rotation3f(0, 0, 0, 0, 180, 0)
dps.Sizef(0.8, 0.2)
dps.Lifetimef(3, 0.5)
dps.ColorOverLife({ { 4, 2.4, 0.4 }, { 2, 0.75, 0.05 }, { 1, 0.25, 0 }, { 0.6, 0.05, 0, 0 } })
local splat = dps.NewDisc(0, 0, 0, 0, 1, 0, 0, 0, dps.SOURCE, 0, 0, 0)
dps.Name(splat, "splat")

dps.LoadDefaults()
dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.Rotationf(0, 180)
dps.Sizef(0.45, 0.1)
dps.SizeOverLife({ 0.4, 1.5 })
dps.Lifetimef(0.9, 0.2)
dps.ColorOverLife({ { 0, { 3, 1.5, 0.3, 0.6 } }, { 0.2, "#b0a098b0" }, { 1, "#b0a09800" } })
local fumes = dps.NewSphere(0, 0, 0, 0, 0.03, dps.SOURCE, 0, 0.1, 0.1)
dps.Set(fumes, { per_distance = 9 })
dps.Name(fumes, "fumes")
dps.EndObjectSet()

dps.NewObjectSet(mountain)
dps.LoadDefaults()
dps.NewMeshShape(land, 0, 0.03, 0, dps.COLLIDE, 0.3, bounce, 0)

dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.04)
dps.BrightnessDev(0.25)
dps.ColorOverLife({ { 5, 3.8, 1 }, { 3.6, 2, 0.25 }, { 2.2, 0.9, 0.08 }, { 1.3, 0.36, 0.03 }, { 0.6, 0.08, 0, 0 } })
dps.Sizef(0.06, 0.025)
dps.Lifetimef(3, 0.7)
local vent = dps.NewCone(0, 7.4, 0, 0, 6, 0, 0, 0.33, dps.SOURCE, rate, 5.8, 1.6)
dps.Name(vent, "vent")

-- A few large bombs smoke as they fly, and light the rock.
dps.Sizef(0.24, 0.05)
dps.Lifetimef(4.2, 0.4)
dps.Light(0.5, 3)
dps.Emitter(fumes, smoke)
dps.AddEmitter(splat, marks, { on = "impact" })
local bombs = dps.NewCone(0, 7.4, 0, 0, 6, 0, 0, 0.6, dps.SOURCE, rate / 300, 7.6, 1)
dps.Name(bombs, "boulders")
dps.EndObjectSet()

dps.NewObjectSet(chimney)
dps.LoadDefaults()
dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.CastShadow(0.5)
dps.Softness(0.6)
dps.ColorOverLife({ { 0, "#70605800" }, { 0.08, "#a09088" }, { 0.7, "#e0d8d8d0" }, { 1, "#e0d8d800" } })
dps.SizeOverLife({ 0.8, 1.7, 2.4, 3.2 })
dps.Sizef(1.9, 0.4)
dps.Rotationf(0, 180)
dps.Spinf(0, 14)
dps.Lifetimef(6, 0.6)
dps.BirthKernel(function(p)
  p.velocity = p.velocity + k.curl(1.5 * p.time, 0, 0) * 0.8
end)
local plume = dps.NewDisc(0, 7, -0.5, 0, 1, 0, 0, 0.6, dps.SOURCE, 36, 3.6, 0.7)
dps.Set(plume, { spread = 28 })
dps.Name(plume, "plume")
dps.EndObjectSet()

dps.LoadDefaults()

dps.Every(interval, function()
  dps.Burst(vent, lava, math.floor(rate / 2))
  dps.NewForceSet(forces)
  dps.NewExplosion(0, 6.4, 0, 30, 32, 1.5, 2.5, 8)
  dps.EndForceSet()
  dps.Emit("volcano:blast")
end)

dps.Prewarm(6)
dps.LookAt(1, 6.5, 26, 1.5, 9.2, 0)
dps.ClearColor(0.17, 0.16, 0.29)
dps.Fog(0.17, 0.16, 0.29, 0.014)
dps.Sun(1, -0.45, -0.5, 1, 0.8, 0.76)
dps.Ambient(0.22, 0.22, 0.36)
dps.Set(dps.NewLight(0, 8.5, 1, 1, 0.52, 0.18, 11), { intensity = 5 })
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.5)

dps.On("draw", function()
  dps.Shader(rock)
  dps.DrawMesh(land)

  dps.Shader(streams)
  dps.Blend(dps.ADDITIVE)
  dps.Layer(-1)
  dps.DrawMesh(land)
end)

dps.Play(lava, forces, mountain)
dps.Play(smoke, breeze, chimney)
dps.Play(marks)
