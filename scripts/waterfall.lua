-- A waterfall. Water slides along a sloping rectangle, falls off its edge, and splashes where it
-- meets the pool. Sliding is contact and not an impact, so it calls no callback.

local scene = require("lib.scene")

dps.Pooled()
local flow = dps.Param("flow", 1000, { min = 0, max = 20000 })
local mist_rate = dps.Param("mist", 4, { min = 0, max = 40 })
local tint = dps.Param("color", { 0.5, 0.78, 1 })

local k = dps.kernel

local water, spray, mist = dps.GenParticleSystem(3)
local forces, drift = dps.GenForceSet(2)
local river, banks, foot, templates = dps.GenObjectSet(4)
dps.Name(water, "water")
dps.Name(spray, "spray")
dps.Name(forces, "air")
dps.Name(mist, "mist")
dps.Name(drift, "drift")
dps.Name(river, "river")
dps.Name(banks, "banks")
dps.Name(foot, "foot")
dps.Name(templates, "templates")

dps.NewForceSet(forces)
dps.NewGravity(0, -9.8, 0)
dps.NewRandomAccel(0.2, 0, 0.25)
dps.EndForceSet()

dps.NewForceSet(drift)
dps.NewWind(0.3, 0.6, 0.4, 0.8)
dps.EndForceSet()

dps.NewObjectSet(templates)
dps.Blend(dps.ADDITIVE)
dps.Color3f(0.85, 0.95, 1)
dps.Sizef(0.1, 0.04)
dps.Lifetimef(0.7, 0.2)
dps.ColorOverLife({ { 1, 1, 1, 0.9 }, { 1, 1, 1, 0 } })
local splash = dps.NewCone(0, 0.1, 0, 0, 0, 0, 0, 0.09, dps.SOURCE, 0, 2.8, 1.2)
dps.Name(splash, "splash")

dps.Texture(dps.NewTexture(64, 64, function(u, v) -- a thin ring
  local r = 2 * math.sqrt((u - 0.5) ^ 2 + (v - 0.5) ^ 2)
  return 1, 1, 1, 0.4 * math.exp(-((r - 0.86) / 0.05) ^ 2)
end))
dps.Sprite(dps.FLAT)
dps.Sizef(3.4, 0.8)
dps.SizeOverLife({ 0.1, 0.7, 1 })
dps.Lifetimef(1.8)
dps.Acceleration3f(0, 9.8, 0) -- so that it floats
local ripple = dps.NewPlane(0, 0, 0, 0, 1, 0, dps.SOURCE, 0, 0, 0)
dps.Name(ripple, "ripple")
dps.EndObjectSet()

local function pillars(column) -- of rock, on both banks
  for i = 0, 3 do
    local side = i % 2 * 2 - 1
    local row = i // 2
    local shade = 0.8 + 0.4 * math.random()
    local x = side * (3.1 + 1.45 * column)
    local z = -0.7 - 2.2 * row + 0.12 * column ^ 2
    dps.Color3f(0.33 * shade, 0.42 * shade, 0.38 * shade)
    local top = 6.4 + 0.7 * row - 0.8 * column + math.random()
    dps.NewCylinder(x, 0, z, x, top, z, 0, 0.95, dps.COLLIDE, 0, 0.1, 0)
  end
end

dps.NewObjectSet(river)
-- Wet rock.
dps.Color3f(0.14, 0.33, 0.44)
dps.Gloss(0.5)
dps.NewRectangle(-2.4, 7, -7, 4.8, 0, 0, 0, -1, 7, dps.COLLIDE, 0.002, 0, 0) -- the river bed
dps.Color3f(0.2, 0.24, 0.27)
dps.NewCube(-2.4, 0, -7, 2.4, 5.95, -0.15, dps.COLLIDE, 0, 0.1, 0)
pillars(0)
dps.Color3f(0.27, 0.3, 0.32)
dps.NewSphere(-1.3, 0.3, 3.3, 0, 1.2, dps.COLLIDE, 0.2, 0.25, 0)
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.KILL)

dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Color4f(tint[1], tint[2], tint[3], 0.5)
dps.BrightnessDev(0.3)
dps.Sprite(dps.STREAK, 0.08)
dps.Sizef(0.13, 0.04)
dps.Lifetimef(8)
dps.DieFunc(function(drop)
  local x, _, z = dps.GetPosition(drop)
  if math.random() < 0.5 then
    dps.Burst(splash, spray, 1, x, 0.02, z)
  end
  if math.random() < 0.0025 then
    dps.Burst(ripple, spray, 1, x, 0.02, z)
  end
end)

local spring = dps.NewRectangle(2.2, 7.05, -6.9, 0, 0.2, 0, -4.4, 0, 0, dps.SOURCE, flow, 0.8, 0.3)
dps.Name(spring, "spring")
dps.EndObjectSet()

-- The water never reaches these, so they are only drawn. A set of a dozen obstacles or fewer is the quickest.
dps.LoadDefaults()
dps.Gloss(0.5)

dps.NewObjectSet(banks)
for column = 1, 3 do
  pillars(column)
end
dps.EndObjectSet()

dps.NewObjectSet(foot)
dps.LoadDefaults()
dps.Texture(dps.CLOUD)
dps.Lit(0.7)
dps.Softness(0.8)
dps.Color3f(0.9, 0.96, 1)
dps.Sizef(2.6, 0.4)
dps.Rotationf(0, 30)
dps.Lifetimef(2, 0.3)
dps.ColorOverLife({ { 1, 1, 1, 0 }, { 1, 1, 1, 0.38 }, { 1, 1, 1, 0.18 }, { 1, 1, 1, 0 } })
local fog = dps.NewCube(-2.2, 0.5, 4, 2.2, 0.9, 5, dps.SOURCE, mist_rate, 0.3, 0.2)
dps.Name(fog, "fog")
dps.EndObjectSet()

dps.LoadDefaults()
local pool = dps.NewMesh(function()
  dps.Shader(dps.NewShader(function(s) -- glints that drift outward
    local wave = k.sample(dps.NOISE, 0.13 * s.x + 0.02 * s.time, 0.3 * s.z - 0.12 * s.time)
      * k.sample(dps.NOISE, 0.21 * s.x, 0.4 * s.z + 0.05 * s.time)
    local light = 1 + (s.g - 0.085) * (2 * wave + 6 * k.smoothstep(0.6, 0.9, wave) - 0.6)
    return s.r * light, s.g * light, s.b * light, 1
  end))
  dps.Begin(dps.TRIANGLE_FAN) -- pale where the water lands, and fading into the background
  dps.Color3f(0.16, 0.42, 0.55)
  dps.Vertex3f(0, 0, 4)
  dps.Color3f(0.035, 0.085, 0.125)
  for step = 0, 16 do
    dps.Vertex3f(10 * math.cos(step * math.pi / 8), 0, 3 + 6 * math.sin(step * math.pi / 8))
  end
  dps.End()
end)

dps.Prewarm(6)
dps.LookAt(7, 9.5, 17.5, 0, 2.8, 0)
dps.ClearColor(0.035, 0.085, 0.125)
dps.Sun(-0.6, -1, -0.5, 1.15, 1.08, 0.92)
dps.Ambient(0.38, 0.46, 0.56)
scene.film(0.3)

dps.On("draw", function()
  dps.DrawMesh(pool)
  dps.DrawObjects(river)
  dps.DrawObjects(banks)
end)

dps.Play(water, forces, river)
dps.Play(spray, forces)
dps.Play(mist, drift, foot)
