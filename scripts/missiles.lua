-- Missiles hunt a drone. The drone rides a path, and the missiles seek it. Each missile carries its
-- flame and its smoke, and a blast for its death, so that Lua has only to move the target.
-- The drone is scenery, so the effect never finishes.

local scene = require("lib.scene")

dps.Pooled()
local salvo = dps.Param("salvo", 5, { min = 1, max = 20 })
local agility = dps.Param("agility", 1.7, { min = 0.5, max = 10 })

local drones, missiles, flames, smoke, sparks = dps.GenParticleSystem(5)
local patrol, guidance, air, gravity = dps.GenForceSet(4)
local battery, templates = dps.GenObjectSet(2)
dps.Name(drones, "drones")
dps.Name(missiles, "missiles")
dps.Name(flames, "flames")
dps.Name(smoke, "smoke")
dps.Name(sparks, "sparks")
dps.Name(patrol, "patrol")
dps.Name(guidance, "guidance")
dps.Name(air, "air")
dps.Name(gravity, "gravity")
dps.Name(battery, "battery")
dps.Name(templates, "templates")

local course = {}
for step = 0, 16 do -- two laps
  local angle = step % 8 * math.pi / 4
  course[step + 1] = { 5 + 3.5 * math.cos(angle), 7.5 + 1.5 * math.sin(angle), -4 * math.sin(angle) }
end

dps.NewForceSet(patrol)
dps.NewPath(course, 3.5, 6)
dps.EndForceSet()

dps.NewForceSet(guidance)
local seek = dps.NewSeek(8, 7, 0, 12, agility, 0.9)
dps.NewTurbulence(14, 3, 1)
dps.EndForceSet()

dps.NewForceSet(air)
dps.NewWind(0.4, 0.15, 0, 3)
dps.NewTurbulence(0.9, 1.2)
dps.EndForceSet()

dps.NewForceSet(gravity)
dps.NewGravity(0, -9.8, 0)
dps.NewDamping(1.2)
dps.EndForceSet()

local function point(name, rate, speed)
  local source = dps.NewSphere(0, 0, 0, 0, 0.04, dps.SOURCE, rate, speed, 0.4 * speed)
  dps.Name(source, name)
  dps.LoadDefaults()
  return source
end

local function cloud(size, lifetime)
  dps.Texture(dps.CLOUD)
  dps.Lit(1)
  dps.CastShadow(0.5)
  dps.Rotationf(0, 180)
  dps.Spinf(0, 20)
  dps.Sizef(size, size / 5)
  dps.Lifetimef(lifetime, lifetime / 6)
  dps.SizeOverLife({ { 0, 0.18 }, { 1, 1, "out_quad" } })
end

dps.NewObjectSet(templates)
cloud(1.15, 2.3)
dps.ColorOverLife({ { 0, { 2.5, 1.7, 0.8 } }, { 0.03, "#ffffffd0" }, { 1, "#ffffff00", "out_sine" } })
local exhaust = point("exhaust", 0, 0.35)
dps.Set(exhaust, { per_distance = 13 })

dps.Blend(dps.ADDITIVE)
dps.Color3f(9, 7, 2)
dps.Sizef(0.45)
local flame = point("flame", 0, 0)
dps.Set(flame, { bursts = { { 0, 1 } } })

cloud(2.6, 1.4)
dps.ColorOverLife({ { 0, "#48403c00" }, { 0.15, "#48403ce0" }, { 1, "#70686400" } })
local soot = point("soot", 0, 3)

dps.Shader(scene.fireball())
dps.Texture(dps.CLOUD)
dps.Rotationf(0, 180)
dps.Sizef(1.7, 0.3)
dps.Lifetimef(0.55, 0.1)
dps.SizeOverLife({ { 0, 0.3 }, { 1, 1.1, "out_expo" } })
dps.Layer(1)
local fireball = point("fireball", 0, 3.5)

dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.04)
dps.Sizef(0.06, 0.02)
dps.Lifetimef(0.8, 0.3)
dps.ColorOverLife({ { 9, 7, 3 }, { 5, 2.4, 0.4 }, { 2, 0.6, 0, 0 } })
local shrapnel = point("shrapnel", 0, 8)
dps.EndObjectSet()

dps.NewObjectSet(battery)
dps.Mesh(dps.NewMesh(function()
  dps.Color3f(0.35, 0.37, 0.4)
  dps.SolidCylinder(0.09, 0.09, 0.7)
  scene.box({ 0, 0, 0.1 }, { 0.42, 0.02, 0.16 })
  scene.box({ 0, 0, 0.1 }, { 0.02, 0.42, 0.16 })
  dps.Color3f(0.9, 0.2, 0.12)
  dps.Translatef(0, 0, 0.7)
  dps.SolidCone(0.09, 0.28)
end))
dps.MeshRoll(true)
dps.Sizef(0.9)
dps.Lifetimef(5)
dps.Emitter(exhaust, smoke)
dps.AddEmitter(flame, flames, { attach = "position", die = true })
dps.AddEmitter(soot, smoke, { on = "death", count = 6 })
dps.AddEmitter(fireball, smoke, { on = "death", count = 7 })
dps.AddEmitter(shrapnel, sparks, { on = "death", count = 50 })
local launcher = dps.NewDisc(-8.3, 1.5, 1, -0.1, 1, 0, 0, 0.3, dps.SOURCE, 2 * salvo, 15, 1.5)
dps.Set(launcher, { spread = 42, stop = 0.5, period = 1.5 })
dps.Name(launcher, "launcher")
dps.EndObjectSet()

dps.LoadDefaults()
dps.Mesh(dps.NewMesh(function()
  dps.Color3f(0.3, 0.32, 0.36)
  scene.box({ 0, 0, -0.1 }, { 2.4, 0.05, 0.4 })
  scene.box({ 0, 0.2, -0.7 }, { 0.04, 0.4, 0.25 })
  dps.Scalef(0.22, 0.2, 0.95)
  dps.SolidSphere(1)
end))
dps.MeshRoll(true)
dps.Gloss(0.6)
dps.Sizef(1)
dps.Position3f(table.unpack(course[1]))
dps.NewParticleSystem(drones)
dps.NewParticle()
dps.EndParticleSystem()

-- A path lets go at its end. A new particle joins it afresh, so one takes over from time to time.
dps.Every(4, function()
  dps.LoadParticle(dps.Each(drones)())
  dps.Clear(drones)
  dps.NewParticleSystem(drones)
  dps.NewParticle()
  dps.EndParticleSystem()
end)

dps.On("update", function()
  dps.Set(seek, { target = { dps.GetPosition(dps.Each(drones)()) } })
end)

dps.LoadDefaults()

local land = scene.land(300, scene.plain, function()
  return 0.72, 0.62, 0.46
end)

local props = dps.NewMesh(function()
  dps.Color3f(0.62, 0.5, 0.4)
  scene.rubble(70, 3, 30, 0.9, scene.plain)
  dps.Color3f(0.35, 0.4, 0.3)
  scene.box({ -8.3, 0.2, 1 }, { 2.2, 0.7, 1.5 })
  dps.Translatef(-8.3, 0.4, 1)
  dps.Rotatef(-90, 1, 0, 0)
  for _ = 1, 6 do
    dps.Rotatef(60, 0, 0, 1)
    dps.PushMatrix()
    dps.Translatef(0.28, 0, 0)
    dps.Rotatef(9, 0, 1, 0)
    dps.SolidCylinder(0.16, 0.16, 1.3)
    dps.PopMatrix()
  end
end)

local grain = scene.grain(3, 0.07)

dps.Prewarm(4)
dps.LookAt(0, 3.6, 18, 0, 5.2, 0)
dps.ClearColor(0.42, 0.58, 0.8)
dps.Fog(0.42, 0.58, 0.8, 0.006)
dps.Sun(0.6, -1, -0.35, 1.15, 1.08, 0.95)
dps.Ambient(0.42, 0.48, 0.62)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.3)

dps.On("draw", function()
  dps.Shader(grain)
  dps.DrawMesh(land)
  dps.DrawMesh(props)
end)

dps.Play(drones, patrol)
dps.Play(missiles, guidance, battery)
dps.Play(flames)
dps.Play(smoke, air)
dps.Play(sparks, gravity)
