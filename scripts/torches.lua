-- The same fire, on the tips of turning rods. MoveTo makes a source travel during the next
-- iteration and spreads its births along the way, so the arcs are even however fast it goes.

local flame = require("lib.flame")
local scene = require("lib.scene")

dps.Pooled()
local count = dps.Param("torches", 4, { min = 1, max = 12 })
local turn_rate = dps.Param("degrees_per_second", 110.0, { min = -720, max = 720 })
local green = dps.Param("green", false)

local LENGTH = 8

local flames = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local tips = dps.GenObjectSet()
dps.Name(flames, "flames")
dps.Name(forces, "air")
dps.Name(tips, "tips")

dps.NewForceSet(forces)
flame.motion(5)
dps.EndForceSet()

local function center(time)
  return 5 * math.sin(0.6 * time), 1.5 * math.sin(1.2 * time)
end

local function angle(torch, time)
  return turn_rate * time + 360 * torch / count
end

local function tip(torch, time)
  local x, y = center(time)
  local radians = math.rad(angle(torch, time))
  return x + LENGTH * math.cos(radians), y + LENGTH * math.sin(radians), 0
end

local sources = {}
local lights = {}

dps.NewObjectSet(tips)
flame.look(2.2, 0.76, green)
for torch = 1, count do
  local x, y, z = tip(torch, 0)
  sources[torch] = dps.NewSphere(x, y, z, 0, 0.3, dps.SOURCE, 130, 0, 0)
  dps.Name(sources[torch], "torch" .. torch)
  lights[torch] = dps.NewLight(x, y, z, green and 2 or 5, green and 5 or 3.2, 1.4, 14)
end
dps.EndObjectSet()

dps.LoadDefaults()

local rod = dps.NewMesh(function()
  dps.Color3f(0.55, 0.36, 0.22)
  dps.Translatef(LENGTH, 0, 0)
  dps.Rotatef(-90, 0, 1, 0)
  dps.SolidCone(0.24, LENGTH + 0.4)
end)

dps.Prewarm(1)
dps.LookAt(0, 1, 32, 0, 1, 0)
dps.ClearColor(0.02, 0.012, 0.025)
dps.Ambient(0.25, 0.22, 0.26)
scene.film(0.35)

dps.On("update", function()
  for torch, source in ipairs(sources) do
    dps.MoveTo(source, tip(torch, dps.GetTime()))
  end
  dps.IterateParticles(flames, forces, tips)
end)

dps.On("draw", function()
  dps.DrawParticleSystem(flames)
  local x, y = center(dps.GetTime())
  dps.Translatef(x, y, -1)
  for torch = 1, count do
    local tip_x, tip_y = tip(torch, dps.GetTime())
    dps.MoveTo(lights[torch], tip_x, tip_y, 1.5)
    dps.PushMatrix()
    dps.Rotatef(angle(torch, dps.GetTime()), 0, 0, 1)
    dps.DrawMesh(rod)
    dps.PopMatrix()
  end
  dps.Color3f(0.75, 0.58, 0.3)
  dps.Gloss(0.7)
  dps.SolidSphere(0.55)
end)
