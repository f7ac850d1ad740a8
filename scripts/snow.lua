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
dps.Sizef(0.15, 0.05)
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

local wood = dps.NewMesh(function()
  dps.Begin(dps.QUADS) -- with no normals it is not lit, so its colours are the shading
  dps.Color3f(0.5, 0.6, 0.8)
  dps.Vertex3f(-60, 0, 10)
  dps.Vertex3f(60, 0, 10)
  dps.Color3f(0.07, 0.11, 0.22)
  dps.Vertex3f(60, 0, -34)
  dps.Vertex3f(-60, 0, -34)
  dps.End()
  for i = 1, 17 do
    local far = (i * 0.618) % 1
    local height = 0.8 + 0.5 * math.random()
    dps.PushMatrix()
    dps.Translatef((i - 9) * (1.5 + 1.2 * far), 0, 1 - 22 * far)
    dps.Rotatef(-90, 1, 0, 0) -- a cone points along +Z
    for tier = 0, 3 do
      local frost = (0.5 + 0.2 * tier) * (1 - 0.7 * far)
      dps.Color3f(0.05 + 0.22 * frost, 0.1 + 0.36 * frost, 0.2 + 0.34 * frost)
      dps.SolidCone((1.6 - 0.33 * tier) * height, 2 * height)
      dps.Translatef(0, 0, height)
    end
    dps.PopMatrix()
  end
end)

dps.Prewarm(9)
dps.LookAt(0, 2.5, 15, 0, 4.2, 0)
dps.ClearColor(0.05, 0.08, 0.17)

-- Moonlight.
dps.Sun(0.7, -0.6, -0.5, 0.75, 0.85, 1.1)
dps.Ambient(0.42, 0.47, 0.62)
scene.film(0.3)

dps.On("key", function(key, pressed)
  if key == "r" and pressed then
    dps.Clear(flakes)
  end
end)

dps.On("update", fall)

dps.On("draw", function()
  dps.DrawMesh(wood)
end)

dps.Play(flakes, forces, objects)
