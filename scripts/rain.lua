-- Rain under a street lamp. A drop dies on the ground, and its callback asks GetContact where, to
-- leave a ring and a few droplets there.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 2600, { min = 0, max = 10000 })
local wind = dps.Param("wind", 2.5, { min = -10, max = 10 })

local drops, droplets, rings = dps.GenParticleSystem(3)
local gravity, lamplight = dps.GenForceSet(2)
local street, templates = dps.GenObjectSet(2)
dps.Name(drops, "drops")
dps.Name(lamplight, "air")
dps.Name(droplets, "droplets")
dps.Name(rings, "rings")
dps.Name(gravity, "gravity")
dps.Name(street, "street")
dps.Name(templates, "templates")

local LAMP_X = -0.6
local LAMP_Y = 5.6

dps.NewForceSet(gravity)
dps.NewGravity(0, -9.8, 0)
dps.EndForceSet()

-- Water has no light of its own, and shows where the lamp's falls on it.
dps.Blend(dps.ADDITIVE)
dps.Lit(1)

dps.NewObjectSet(templates)
dps.Color3f(0.9, 0.95, 1)
dps.ColorOverLife({ { 1, 1, 1, 1 }, { 1, 1, 1, 0 } })
dps.Sizef(0.035, 0.01)
dps.Lifetimef(0.33, 0.06)
local splash = dps.NewCone(0, 0.01, 0, 0, 0, 0, 0.004, 0.008, dps.SOURCE, 0, 1.8, 0.4)
dps.Name(splash, "splash")

dps.Texture(dps.NewTexture(64, 64, function(u, v)
  local r = 2 * math.sqrt((u - 0.5) ^ 2 + (v - 0.5) ^ 2)
  return 1, 1, 1, 0.4 * math.exp(-((r - 0.84) / 0.06) ^ 2)
end))
dps.Sprite(dps.FLAT)
dps.Sizef(0.8, 0.15)
dps.SizeOverLife({ 0.1, 0.7, 1 })
dps.Lifetimef(0.6, 0.1)
local ring = dps.NewPlane(0, 0, 0, 0, 1, 0, dps.SOURCE, 0, 0, 0)
dps.Name(ring, "ring")
dps.EndObjectSet()

dps.NewObjectSet(street)
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.KILL)
dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.045)
dps.Sizef(0.022, 0.005)
dps.Color4f(1, 1, 1, 0.8)
dps.Lit(1)
dps.Velocity3f(wind, -13, 0)
dps.VelocityDev(0.2, 1, 0.2)
dps.DieFunc(function()
  local x, _, z = dps.GetContact()
  if not x then
    return
  end -- something else killed it
  dps.Burst(splash, droplets, 3, x, 0.02, z)
  dps.Burst(ring, rings, 1, x, 0.01, z)
end)

local cloud = dps.NewRectangle(-12 - 0.7 * wind, 10, -8, 24, 0, 0, 0, 0, 14, dps.SOURCE, rate, 0, 0)
dps.Name(cloud, "cloud")
dps.EndObjectSet()

dps.LoadDefaults()

local function box(x, y, width, height)
  dps.PushMatrix()
  dps.Translatef(x, y, 0)
  dps.Scalef(width, height, 0.12)
  dps.SolidCube(1)
  dps.PopMatrix()
end

local lamp = dps.NewMesh(function()
  dps.Color3f(0.2, 0.21, 0.25)
  box(LAMP_X - 1.6, 2.9, 0.12, 5.8)
  box(LAMP_X - 0.65, LAMP_Y + 0.17, 2, 0.12)
  dps.Blend(dps.ADDITIVE)
  dps.Color3f(30, 25, 17)
  box(LAMP_X, LAMP_Y + 0.05, 0.6, 0.12)
end)

local ground = scene.ground(15, { 0.25, 0.26, 0.3 }, 0.1)

dps.Prewarm(1.5)
dps.LookAt(0, 3.6, 11, 0, 2.5, 0)
dps.ClearColor(0.025, 0.035, 0.065)
dps.Ambient(0.2, 0.25, 0.4)
local light = dps.NewLight(LAMP_X, LAMP_Y - 0.3, 0, 1, 0.82, 0.55, 9.5)
dps.Set(light, { intensity = 13 })
scene.film(0.6)

dps.On("draw", function()
  dps.Gloss(0.55)
  dps.DrawMesh(ground)
  dps.DrawMesh(lamp)
end)

dps.Play(drops, lamplight, street)
dps.Play(droplets, gravity)
dps.Play(rings, lamplight)
