-- Snow, as point sprites. Each flake has an acceleration of its own, fades to blue, and dies when
-- it leaves a bounding box. Press r to start again.
-- It is scenery: its particles last for ever.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 520, { min = 0, max = 6000 })
local most = dps.Param("most", 9000, { min = 100, max = 60000 })
local wind = dps.Param("wind", 0.7, { min = -4, max = 4 })

local flakes = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local objects = dps.GenObjectSet()
dps.Name(flakes, "flakes")
dps.Name(forces, "air")
dps.Name(objects, "objects")
dps.MaxParticles(flakes, most)

dps.NewForceSet(forces)
dps.NewWind(wind, 0, 0, 1)
dps.NewTurbulence(0.9, 2.5)
dps.NewTargetColor(0.7, 0.82, 1, 0.8, 0.2)
dps.EndForceSet()

dps.NewObjectSet(objects)
local bounds = dps.NewCube(-22, 0, -16, 22, 14, 13, dps.KILL)
dps.Set(bounds, { inverted = true })
dps.EndObjectSet()

dps.Sprite(dps.POINT)
dps.Sizef(0.11, 0.04)
dps.Distribution(dps.UNIFORM)
dps.Position3f(-2 * wind, 12.5, -1.5)
dps.PositionDev(17, 0.5, 14)

-- A source gives all its particles one acceleration, so these are added one by one.
local function fall(dt)
  local own = dps.Instance()
  own.due = (own.due or 0) + rate * dt
  dps.NewParticleSystem(flakes)
  while own.due >= 1 do
    own.due = own.due - 1
    dps.Acceleration3f(0.6 * (math.random() - 0.5), -1 - 1.2 * math.random(), 0.6 * (math.random() - 0.5))
    dps.NewParticle()
  end
  dps.EndParticleSystem()
end

local function drift(x, z)
  return 0.25 + 0.45 * dps.kernel.noise(x / 5, 0.5, z / 5)
end

local field = scene.land(150, drift, function()
  return 0.86, 0.9, 1
end)

local frost = dps.NewShader(function(s) -- snow lies in patches on the boughs
  local k = dps.kernel
  local place = s.position * 2.6
  local cover =
    k.smoothstep(-0.1, 0.15, k.noise(place.x, 1.6 * place.y, place.z) + 0.5 * k.noise(3 * place.x, 0, 3 * place.z))
  return k.mix(s.r, 0.8, cover), k.mix(s.g, 0.86, cover), k.mix(s.b, 1, cover), 1
end)

local wood = dps.NewMesh(function()
  dps.Color3f(0.1, 0.24, 0.24)
  for i = 1, 17 do
    local far = (i * 0.618) % 1
    local height = 0.8 + 0.5 * math.random()
    dps.PushMatrix()
    dps.Translatef((i - 9) * (1.5 + 1.2 * far), 0.3, 1 - 22 * far)
    dps.Rotatef(-90, 1, 0, 0) -- a cone points along +Z
    for tier = 0, 6 do
      dps.SolidCone((1.6 - 0.2 * tier) * height, 1.4 * height)
      dps.Translatef(0, 0, 0.6 * height)
    end
    dps.PopMatrix()
  end
end)

dps.Prewarm(9)
dps.LookAt(0, 2.5, 15, 0, 4.2, 0)
dps.ClearColor(0.13, 0.18, 0.32)
dps.Fog(0.13, 0.18, 0.32, 0.045)

-- Moonlight.
dps.Sun(0.9, -0.6, 0.15, 0.9, 0.98, 1.15)
dps.Ambient(0.33, 0.38, 0.52)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.3)

dps.On("key", function(key, pressed)
  if key == "r" and pressed then
    dps.Clear(flakes)
  end
end)

dps.On("update", fall)

dps.On("draw", function()
  dps.DrawMesh(field)
  dps.Shader(frost)
  dps.DrawMesh(wood)
end)

dps.Play(flakes, forces, objects)
