-- An explosion in layers, each a source with one burst on its timeline.

local scene = require("lib.scene")

dps.Pooled()
local has_ground = dps.Param("ground", true) -- a game has its own
local spark_count = dps.Param("sparks", 260, { min = 0, max = 3000 })
local debris_count = dps.Param("debris", 9, { min = 0, max = 40 })

local PERIOD = 4

local cloud, bits, marks = dps.GenParticleSystem(3)
local air, gravity = dps.GenForceSet(2)
local blast, street, crater, templates = dps.GenObjectSet(4)
dps.Name(cloud, "cloud")
dps.Name(bits, "sparks")
dps.Name(marks, "marks")
dps.Name(air, "air")
dps.Name(gravity, "gravity")
dps.Name(blast, "blast")
dps.Name(street, "street")
dps.Name(crater, "crater")
dps.Name(templates, "templates")

dps.NewForceSet(air)
dps.NewWind(0.3, 0.9, 0, 3.6)
dps.NewTurbulence(1.5, 3)
dps.EndForceSet()

dps.NewForceSet(gravity)
dps.NewGravity(0, -9.8, 0)
dps.NewDamping(0.7)
dps.EndForceSet()

-- Adds a source of the present state, and starts the next layer afresh.
local function layer(name, time, count, y, radius, speed, spread)
  local source = dps.NewDisc(0, y, 0, 0, 1, 0, 0, radius, dps.SOURCE, 0, speed, 0.3 * speed)
  dps.Set(source, { bursts = { { 0.15 + time, count } }, period = PERIOD, spread = spread })
  dps.Name(source, name)
  dps.LoadDefaults()
end

dps.NewObjectSet(blast)
-- The flash.
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.RAY)
dps.Color3f(5, 4, 1.8)
dps.Lifetimef(0.16, 0.03)
dps.Sizef(1.1, 0.3)
dps.Rotationf(0, 50)
dps.Pivot(0, -0.3)
dps.ScaleOverLife({ { 1.5, 3, 1 }, { 0, 10, 1 } })
layer("flash", 0, 12, 0.6, 0, 0, 0)

-- Its light.
dps.Blend(dps.ADDITIVE)
dps.Sizef(0)
dps.Light(7, 15)
dps.Lifetimef(1.6)
dps.ColorOverLife({ { 0, { 2, 1.8, 1.4 } }, { 0.15, { 1, 0.72, 0.35 } }, { 1, { 1, 0.5, 0.15, 0 }, "out_quad" } })
layer("light", 0, 1, 1.8, 0, 0, 0)

-- The fireball.
dps.Shader(scene.fireball())
dps.Texture(dps.CLOUD)
dps.Rotationf(0, 180)
dps.Spinf(0, 30)
dps.Lifetimef(1.05, 0.2)
dps.Sizef(3.2, 0.5)
dps.SizeOverLife({ { 0, 0.25 }, { 1, 1.15, "out_expo" } })
layer("fireball", 0, 26, 1.4, 0.6, 9.5, 85)

-- Smoke.
dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.CastShadow(0.5)
dps.Rotationf(0, 25)
dps.Spinf(0, 10)
dps.Lifetimef(2.9, 0.3)
dps.Layer(-1)
dps.Color3f(0.62, 0.58, 0.56)
dps.ColorOverLife({ { 0, "#ffffff00" }, { 0.1, "#ffffffe0" }, { 1, "#ffffff00", "in_quad" } })
dps.Sizef(3.4, 0.5)
dps.SizeOverLife({ { 0, 0.4 }, { 1, 1.35, "out_cubic" } })
layer("smoke", 0.08, 30, 1.6, 0.9, 10, 70)

-- The ring.
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.RING)
dps.Sprite(dps.FLAT)
dps.Layer(-2)
dps.Acceleration3f(0, -3.1, 0)
dps.Lifetimef(0.7)
dps.ColorOverLife({ { 3, 2.5, 1.3 }, { 1, 0.6, 0.2, 0.3 }, { 1, 0.4, 0.1, 0 } })
dps.Sizef(15)
dps.SizeOverLife({ { 0, 0.1 }, { 1, 1, "out_cubic" } })
layer("ring", 0, 1, 0.1, 0, 0, 0)

-- The wave.
dps.Texture(dps.RING)
dps.Distort(0.03)
dps.Lifetimef(0.45)
dps.ColorOverLife({ "#ffffff", "#ffffff00" })
dps.Sizef(20)
dps.SizeOverLife({ 0.05, 0.65, 1 })
layer("wave", 0, 1, 1, 0, 0, 0)
dps.EndObjectSet()

-- The scorch, which is projected on the ground.
dps.NewObjectSet(crater)
dps.Sprite(dps.DECAL, 0.5)
dps.Texture(dps.SMOKE)
dps.Lifetimef(3.8)
dps.ColorOverLife({ { 0, "#ff903000" }, { 0.05, "#281006" }, { 0.6, "#080606" }, { 1, "#08060600" } })
dps.Sizef(9)
layer("scorch", 0, 1, 0, 0, 0, 0)
dps.EndObjectSet()

dps.NewObjectSet(templates)
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.SMOKE)
dps.Rotationf(0, 180)
dps.Acceleration3f(0, 10.5, 0)
dps.Lifetimef(0.4, 0.1)
dps.Sizef(0.42, 0.1)
dps.SizeOverLife({ 1, 0.3 })
dps.ColorOverLife({ { 1.8, 1.3, 0.3 }, { 0.7, 0.25, 0, 0 } })
local tail = dps.NewSphere(0, 0, 0, 0, 0.05, dps.SOURCE, 20, 0.2, 0.1)
dps.Set(tail, { per_distance = 7, stop = 1.6 })
dps.Name(tail, "tail")
dps.LoadDefaults()
dps.EndObjectSet()

local stone = dps.NewMesh(function()
  scene.stone(1, 3)
end)

dps.NewObjectSet(street)
if has_ground then
  dps.NewPlane(0, 0.1, 0, 0, 1, 0, dps.COLLIDE, 0.35, 0.35, 0)
end

-- Sparks.
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.04)
dps.Sizef(0.06, 0.02)
dps.Lifetimef(1.2, 0.5)
dps.ColorOverLife({ { 9, 7.5, 3 }, { 4, 2.4, 0.4 }, { 1, 0.35, 0, 0 } })
layer("spray", 0, spark_count, 0.6, 0.3, 14, 85)

-- Debris.
dps.Mesh(stone)
dps.Sizef(0.15, 0.04)
dps.Spin3f(0, 0, 0, 200, 200, 200)
dps.Lifetimef(3, 0.3)
dps.Light(0.9, 2.4)
dps.Emitter(tail)
dps.SizeOverLife({ { 0.8, 1 }, { 1, 0 } })
dps.ColorOverLife({ { 7, 5, 1.2 }, { 3, 1.7, 0.3 }, { 1, 0.45, 0.1 }, { 0.1, 0.08, 0.08 } })
layer("debris", 0, debris_count, 0.6, 0.3, 9.5, 65)
dps.EndObjectSet()

local ground = scene.ground(16, { 0.45, 0.43, 0.42 }, 0.25)
local grain = scene.grain(1.5, 0.1)
dps.Duration(PERIOD)
dps.LookAt(0, 4.6, 14, 0, 2.7, 0)
dps.ClearColor(0.035, 0.04, 0.065)
dps.Sun(1, -1, -0.4, 0.65, 0.72, 0.88)
dps.Ambient(0.16, 0.17, 0.24)
dps.Shadows(true)
scene.film(0.5)
if has_ground then
  dps.On("draw", function()
    dps.Shader(grain)
    dps.DrawMesh(ground)
  end)
end

dps.Play(cloud, air, blast)
dps.Play(bits, gravity, street)
dps.Play(marks, nil, crater)
