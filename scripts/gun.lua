-- A gun rakes a wall. Each shot is a few bursts that are aimed along the barrel. A bullet carries four
-- emitters that wait for its impact: a hole, which is a decal, and dust, chips and sparks.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 10.0, { min = 1, max = 30 })
local scatter = dps.Param("scatter", 2.2, { min = 0, max = 10 })

local PIVOT = { -1.5, 1, 1.6 }
local BARREL = 1.05
local WALL = 2.6
local k = dps.kernel

local bullets, marks, bits, dust = dps.GenParticleSystem(4)
local gravity, air = dps.GenForceSet(2)
local range, templates = dps.GenObjectSet(2)
dps.Name(bullets, "bullets")
dps.Name(marks, "marks")
dps.Name(bits, "bits")
dps.Name(dust, "dust")
dps.Name(gravity, "gravity")
dps.Name(air, "air")
dps.Name(range, "range")
dps.Name(templates, "templates")

dps.NewForceSet(gravity)
dps.NewGravity(0, -9.8, 0)
dps.EndForceSet()

dps.NewForceSet(air)
dps.NewWind(0, 0.15, 0.25, 4)
dps.NewTurbulence(0.8, 0.8)
dps.EndForceSet()

dps.NewObjectSet(range)
dps.NewCube(WALL, 0, -4.5, WALL + 0.4, 2.7, 2.5, dps.COLLIDE, 0.9, 0.05, 0)
local floor = dps.NewPlane(0, 0.018, 0, 0, 1, 0, dps.COLLIDE, 0.35, 0.4, 0)
dps.Set(floor, { align = true })
dps.EndObjectSet()

-- A point that sprays the present state along +Y, which a burst or an impact then aims.
local function spray(name, speed, spread)
  local source = dps.NewDisc(0, 0.01, 0, 0, 1, 0, 0, 0, dps.SOURCE, 0, speed, 0.35 * speed)
  dps.Set(source, { spread = spread })
  dps.Name(source, name)
  dps.LoadDefaults()
  return source
end

local crater = dps.NewTexture(96, 96, function(u, v)
  local radius = 2 * math.sqrt((u - 0.5) ^ 2 + (v - 0.5) ^ 2)
  local angle = math.atan(v - 0.5, u - 0.5)
  local jag = k.noise(2.5 * math.cos(angle), 2.5 * math.sin(angle), 0.5)
  local crack = k.smoothstep(0.08, 0, math.abs(k.noise(2 * math.cos(angle), 2 * math.sin(angle), 3 + radius)))
  local chip = k.smoothstep(0.5, 0.44, radius + 0.2 * jag)
  local shade = k.smoothstep(0.1, 0.24, radius + 0.04 * jag)
    * chip
    * (0.35 + 0.8 * radius + 0.15 * k.noise(20 * u, 20 * v, 0))
  return shade, 0.96 * shade, 0.9 * shade, math.max(chip, (0.3 + 0.6 * crack) * k.smoothstep(1, 0.4, radius))
end)

local stone = dps.NewMesh(function()
  scene.stone(3, 2)
end)

local shell = dps.NewMesh(function()
  dps.Rotatef(90, 0, 1, 0)
  dps.Translatef(0, 0, -0.5)
  dps.SolidCylinder(0.19, 0.16, 1)
  dps.SolidRing(0, 0.21)
end)

dps.NewObjectSet(templates)
dps.Sprite(dps.DECAL, 0.05)
dps.Texture(crater)
dps.Lit(1)
dps.Rotation3f(0, 0, 0, 0, 180, 0)
dps.Sizef(0.3, 0.05)
dps.Lifetimef(7)
dps.ColorOverLife({ { 0.8, "#ffffff" }, { 1, "#ffffff00" } })
local hole = spray("hole", 0, 0)

dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.Softness(0.2)
dps.CastShadow(0.5)
dps.Rotationf(0, 180)
dps.Sizef(0.8, 0.15)
dps.SizeOverLife({ { 0, 0.15 }, { 1, 1.4, "out_cubic" } })
dps.Lifetimef(1, 0.3)
dps.ColorOverLife({ { 0, "#fff4e4e0" }, { 1, "#e8ddcc00", "out_cubic" } })
local puff = spray("puff", 2, 25)

dps.Mesh(stone)
dps.Color3f(0.7, 0.67, 0.62)
dps.Sizef(0.014, 0.006)
dps.Spin3f(0, 0, 0, 500, 500, 500)
dps.Lifetimef(4, 0.5)
dps.SizeOverLife({ { 0.9, 1 }, { 1, 0 } })
local chips = spray("chips", 2.2, 60)

dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.025)
dps.Sizef(0.018, 0.005)
dps.Lifetimef(0.3, 0.12)
dps.ColorOverLife({ { 12, 9, 4 }, { 6, 3, 0.5 }, { 2, 0.6, 0, 0 } })
local sparks = spray("sparks", 5, 75)

dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.03)
dps.Color3f(9, 5.5, 1.6)
dps.Sizef(0.03)
dps.Lifetimef(0.15)
dps.Velocity3f(0, 38, 0)
dps.Emitter(hole, marks, { on = "impact" })
dps.AddEmitter(puff, dust, { on = "impact", count = 4 })
dps.AddEmitter(chips, bits, { on = "impact", count = 7 })
dps.AddEmitter(sparks, bits, { on = "impact", count = 18 })
local bullet = spray("bullet", 0, 0)

-- An axial sprite stays along the barrel from any side.
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.AXIAL)
dps.Shader(dps.NewShader(function(s)
  local across = 2 * k.abs(s.u - 0.5)
  local wisp = k.sample(dps.NOISE, 0.5 * s.u + k.seeded(1), 0.35 * s.v + k.seeded(2))
  local width = 2.3 * s.v ^ 0.6 * (1 - s.v) ^ 0.8
  local heat = k.clamp((width * (0.25 + 0.85 * wisp) - across) * (1.9 - s.v) * (1 - s.life ^ 2), 0, 1)
  return k.curve({ { 1, 0.3, 0, 0 }, { 3, 1.7, 0.3 }, { 6, 4.8, 1.8 }, { 9, 8.5, 6 } }, heat)
end))
dps.Pivot(0, -0.5)
dps.Scale3f(0.55, 1, 1)
dps.Sizef(0.9, 0.12)
dps.Lifetimef(0.07)
dps.PushState()
dps.Color3f(1, 0.75, 0.4)
dps.Light(2, 4.5)
local flash = spray("flash", 0, 0)

dps.PopState()
dps.Sizef(0.36, 0.05)
dps.BirthKernel(function(p) -- tongues of flame, which the muzzle throws to the sides
  p.rotation = 62
  p.ry = 72 * p.index
end)
local petals = spray("petals", 0, 0)

dps.Texture(dps.SMOKE)
dps.Lit(1)
dps.Rotationf(0, 180)
dps.Sizef(0.45, 0.1)
dps.SizeOverLife({ 0.3, 1.4 })
dps.Lifetimef(1, 0.2)
dps.ColorOverLife({ "#d8d8e030", "#d8d8e000" })
local smoke = spray("smoke", 2, 20)

dps.Mesh(shell)
dps.Color3f(1, 0.74, 0.28)
dps.Gloss(0.8)
dps.Sizef(0.09)
dps.Spin3f(0, 0, 0, 700, 700, 700)
dps.Lifetimef(6)
dps.SizeOverLife({ { 0.95, 1 }, { 1, 0 } })
dps.Velocity3f(0, 2.2, 0)
local casing = spray("casing", 0.5, 80)
dps.EndObjectSet()

-- The degrees by which the barrel is turned from +X, and raised.
local function aim(time)
  return 27 + 17 * math.sin(1.1 * time), 5 + 5 * math.sin(2.9 * time)
end

dps.Every(1 / rate, function()
  local yaw, pitch = aim(dps.GetTime())
  yaw = math.rad(yaw)
  pitch = math.rad(pitch)
  local way = k.vec(math.cos(yaw) * math.cos(pitch), math.sin(pitch), -math.sin(yaw) * math.cos(pitch))
  local muzzle = way * BARREL + PIVOT
  local function fire(source, ps, count, toward)
    dps.Burst(source, ps, count, muzzle.x, muzzle.y, muzzle.z, toward.x, toward.y, toward.z)
  end

  fire(bullet, bullets, 1, way + k.vec(k.normal(), k.normal(), k.normal()) * math.rad(scatter))
  fire(flash, marks, 1, way)
  fire(petals, marks, 5, way)
  fire(smoke, dust, 2, way)
  dps.Burst(casing, bits, 1, PIVOT[1], PIVOT[2] + 0.05, PIVOT[3], 0.7, 1, -0.1)
end)

local gun = dps.NewMesh(function()
  dps.Color3f(0.27, 0.28, 0.3)
  scene.box({ 0, 0, 0 }, { 0.62, 0.14, 0.11 })
  scene.box({ 0.03, 0.08, 0 }, { 0.34, 0.03, 0.08 })
  scene.box({ -0.36, -0.04, 0 }, { 0.04, 0.2, 0.04 })
  scene.box({ 0.72, 0.07, 0 }, { 0.02, 0.06, 0.012 })
  dps.Color3f(0.3, 0.36, 0.22)
  scene.box({ 0.05, -0.09, 0.13 }, { 0.22, 0.18, 0.14 })
  dps.Color3f(0.22, 0.23, 0.25)
  dps.Rotatef(90, 0, 1, 0)
  dps.SolidCylinder(0.022, 0.02, BARREL)
  for fin = 0, 8 do
    dps.Translatef(0, 0, fin == 0 and 0.32 or 0.05)
    dps.SolidRing(0, 0.046)
    dps.SolidCylinder(0.046, 0.046, 0.03)
  end
  dps.Translatef(0, 0, 0.22)
  dps.SolidCylinder(0.024, 0.038, 0.11)
end)

local scenery = dps.NewMesh(function()
  dps.Color3f(0.5, 0.47, 0.43)
  scene.box({ 0, -1, 0 }, { 200, 2, 200 })
  for row = 0, 5 do
    for column = 0, 6 + row % 2 do
      local from = math.max(column - row % 2 / 2, 0)
      local to = math.min(column + 1 - row % 2 / 2, 7)
      local shade = 0.64 + 0.08 * k.noise(3.3 * row, 2.7 * column, 0.5)
      dps.Color3f(shade, 0.96 * shade, 0.9 * shade)
      scene.box({ WALL + 0.2, 0.45 * row + 0.225, (from + to) / 2 - 4.5 }, { 0.4, 0.43, to - from - 0.02 })
    end
  end
  dps.Color3f(0.4, 0.38, 0.35)
  scene.box({ WALL + 0.2, 1.34, -1 }, { 0.37, 2.68, 6.96 })

  dps.Color3f(0.25, 0.27, 0.24)
  dps.Translatef(table.unpack(PIVOT))
  for _ = 1, 3 do
    dps.Rotatef(120, 0, 1, 0)
    dps.PushMatrix()
    dps.Rotatef(62, 1, 0, 0)
    dps.SolidCylinder(0.028, 0.016, 1.16)
    dps.PopMatrix()
  end
end)

local grain = scene.grain(0.7, 0.09)

dps.Prewarm(4.02)
dps.LookAt(-2.6, 1.9, 4.9, 0.6, 0.75, 0.2)
dps.Perspective(38)
dps.ClearColor(0.16, 0.19, 0.27)
dps.Fog(0.16, 0.19, 0.27, 0.05)
dps.Sun(0.7, -0.62, 0.55, 0.85, 0.74, 0.62)
dps.Ambient(0.33, 0.37, 0.48)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.45)

dps.On("draw", function()
  dps.Shader(grain)
  dps.DrawMesh(scenery)

  local yaw, pitch = aim(dps.GetTime())
  dps.Shader(nil)
  dps.Gloss(0.6)
  dps.Translatef(table.unpack(PIVOT))
  dps.Rotatef(yaw, 0, 1, 0)
  dps.Rotatef(pitch, 0, 0, 1)
  dps.DrawMesh(gun)
end)

dps.Play(bullets, nil, range)
dps.Play(marks)
dps.Play(bits, gravity, range)
dps.Play(dust, air)
