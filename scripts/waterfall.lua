-- A waterfall. The river is a liquid that is drawn as one surface. It runs down a sloping rectangle and
-- off its edge, turns to foam as it thins out, and splashes where it meets the pool.

local scene = require("lib.scene")

dps.Pooled()
local flow = dps.Param("flow", 5000, { min = 0, max = 20000 })
local mist_rate = dps.Param("mist", 40, { min = 0, max = 200 })
local tint = dps.Param("color", { 0.2, 0.55, 0.62 })
local fineness = dps.Param("fineness", 1, { min = 0.25, max = 2 })

local k = dps.kernel
local SPACING = 0.1 / fineness

local water, spray, foam, mist = dps.GenParticleSystem(4)
local forces, drift, current = dps.GenForceSet(3)
local river, banks, foot, templates = dps.GenObjectSet(4)
dps.Name(water, "water")
dps.Name(spray, "spray")
dps.Name(foam, "foam")
dps.Name(forces, "air")
dps.Name(mist, "mist")
dps.Name(drift, "drift")
dps.Name(current, "current")
dps.Name(river, "river")
dps.Name(banks, "banks")
dps.Name(foot, "foot")
dps.Name(templates, "templates")

dps.NewForceSet(forces)
dps.NewGravity(0, -9.8, 0)
dps.NewRandomAccel(0.2, 0, 0.25)
dps.EndForceSet()

dps.Attribute("froth", 0)
dps.NewForceSet(current)
dps.NewGravity(0, -9.8, 0)
dps.NewTurbulence(3.5, 0.9, 1.5)
dps.NewLiquid(SPACING)
dps.NewKernel(function(p, dt)
  local is_torn = k.smoothstep(0.62, 0.25, p.density) * k.smoothstep(0.4, 0.8, p.age)
  p.froth = k.max(p.froth * k.exp(-2 * dt), is_torn)
  p.r, p.g, p.b, p.a = k.curve({ { tint[1], tint[2], tint[3], 0.4 }, { 1.1, 1.12, 1.15, 0.5 } }, p.froth)
  p.size = SPACING * k.mix(0.8, 2.5, k.smoothstep(0, 0.3, p.density))
end)
dps.EndForceSet()

dps.NewForceSet(drift)
dps.NewWind(0.3, 0.6, 0.4, 0.8)
dps.EndForceSet()

dps.NewObjectSet(templates)
dps.Blend(dps.ADDITIVE)
dps.Color3f(0.85, 0.95, 1)
dps.Sizef(0.06, 0.025)
dps.Lifetimef(0.7, 0.2)
dps.ColorOverLife({ { 1, 1, 1, 0.9 }, { 1, 1, 1, 0 } })
local splash = dps.NewCone(0, 0.1, 0, 0, 0, 0, 0, 0.09, dps.SOURCE, 0, 2.8, 1.2)
dps.Name(splash, "splash")

dps.LoadDefaults()
dps.Texture(dps.CLOUD)
dps.Sprite(dps.DECAL, 0.15)
dps.Erode(dps.NOISE, 0.25)
dps.Lit(1)
dps.Rotation3f(0, 0, 0, 0, 180, 0)
dps.Sizef(3.4, 0.8)
dps.SizeOverLife({ 0.4, 0.8, 1 })
dps.ColorOverLife({ { 0, "#ffffff00" }, { 0.05, "#ffffffc0" }, { 1, "#ffffff00" } })
dps.Lifetimef(3)
dps.Velocity3f(0, 0, 0.8)
dps.VelocityDev(0.6, 0, 0.5)
local ripple = dps.NewPlane(0, 0, 0, 0, 1, 0, dps.SOURCE, 0, 0, 0)
dps.Name(ripple, "ripple")
dps.EndObjectSet()

-- The water meets these plain shapes, and the eye sees the rough stones that stand for them.
dps.NewObjectSet(river)
dps.NewRectangle(-2.4, 7, -7, 4.8, 0, 0, 0, -1, 7, dps.COLLIDE, 0.002, 0, 0) -- the river bed
dps.NewSphere(-1.3, 0.3, 3.3, 0, 1.2, dps.COLLIDE, 0.2, 0.25, 0)
for side = -1, 1, 2 do
  dps.NewCube(2.4 * side, 0, -7, 4 * side, 8, 0, dps.COLLIDE, 0, 0.1, 0)
end
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.KILL)

dps.LoadDefaults()
dps.Sprite(dps.SURFACE, 0.07)
dps.Sizef(2 * SPACING)
dps.Color4f(tint[1], tint[2], tint[3], 0.4)
dps.Gloss(0.7)
dps.Lifetimef(8)
dps.DieFunc(function(drop)
  local x, _, z = dps.GetPosition(drop)
  if math.random() < 0.5 then
    dps.Burst(splash, spray, 1, x, 0.02, z)
  end
  if math.random() < 0.004 then
    dps.Burst(ripple, foam, 1, x, 0.02, z)
  end
end)

dps.Velocity3f(0, 0, 2.2)
local spring = dps.NewCube(-2.3, 7, -6.9, 2.3, 7.4, -5.9, dps.SOURCE, flow * fineness ^ 3, 0, 0)
dps.Name(spring, "spring")
dps.EndObjectSet()

dps.NewObjectSet(foot)
dps.LoadDefaults()
dps.Texture(dps.CLOUD)
dps.Lit(0.8)
dps.CastShadow(0.3)
dps.Softness(0.8)
dps.Sizef(1.7, 0.4)
dps.SizeOverLife({ 0.6, 1.3, 1.9 })
dps.Rotationf(0, 180)
dps.Spinf(0, 20)
dps.Lifetimef(2.6, 0.5)
dps.ColorOverLife({ { 0, "#ffffff00" }, { 0.12, "#ffffff70" }, { 1, "#ffffff00", "out_quad" } })
local fog = dps.NewCube(-2.2, 0, 4, 2.2, 0.4, 5, dps.SOURCE, mist_rate, 0.5, 0.3)
dps.Set(fog, { spread = 70 })
dps.Name(fog, "fog")
dps.EndObjectSet()

dps.LoadDefaults()

local function boulder(seed, center, size)
  dps.PushMatrix()
  dps.Translatef(table.unpack(center))
  dps.Scalef(table.unpack(size))
  scene.stone(seed, 5)
  dps.PopMatrix()
end

local cliffs = dps.NewMesh(function()
  dps.Color3f(0.56, 0.53, 0.5)
  boulder(1, { -1.3, 0.3, 3.3 }, { 1.15, 1.15, 1.15 })
  for column = -9, 9 do
    local is_bank = math.abs(column) > 1
    for row = 0, is_bank and 5 or 3 do
      for depth = 0, is_bank and row > 3 and 2 or 0 do
        local jog = k.vec(k.noise(column, row, 0.5), k.noise(column, row, 3.5), k.noise(column, row, 6.5))
        local x = 1.75 * column + (is_bank and 0.4 * column / math.abs(column) or 0)
        local z = 0.075 * column ^ 2 - 1.3 - 3 * depth - (is_bank and 0.35 * (row - 4) or 0.2)
        local y = 1.45 * row + 0.4 * depth + (is_bank and 1.8 * k.noise(0.45 * column, 0.5, 9.5) or -0.3)
        local bulk = is_bank and 1.15 + 0.7 * k.noise(1.7 * column, 1.3 * row, 12.5) or 1
        boulder(7 * column + row, k.vec(x, y, z) + jog, k.vec(1.5, 1.5, 1.7) * bulk)
      end
    end
  end
  dps.Translatef(0, 0, 4)
  scene.rubble(26, 5, 10, 1.2, function()
    return 0
  end)
end)

-- The water never reaches these trees, so they are only drawn.
dps.NewObjectSet(banks)
for tree = 1, 26 do
  local x = (tree % 2 * 2 - 1) * (4 + 0.5 * tree + math.random())
  local z = 0.022 * x * x - 5 - 5 * math.random()
  local tall = 0.8 + 0.5 * math.random()
  dps.Color3f(0.14, 0.26 + 0.1 * math.random(), 0.17)
  for tier = 0, 3 do
    local y = 7.5 + 0.8 * tall * tier
    dps.NewCone(x, y, z, x, y + 1.7 * tall, z, 0, tall * (1.3 - 0.25 * tier), dps.COLLIDE, 0, 0, 0)
  end
end
dps.EndObjectSet()
dps.LoadDefaults()

local mossy = dps.NewShader(function(s) -- green where it faces up, and dark where it is wet
  local x, y, z = s.position.x, s.position.y, s.position.z
  local grain = k.noise(1.2 * x, 4 * y, 1.2 * z) + 0.6 * k.noise(7 * x, 11 * y, 7 * z)
  local moss = k.smoothstep(0.45, 0.8, s.normal.y + 0.35 * grain)
  local shade = (1 + 0.17 * grain) * k.mix(0.55, 1, k.smoothstep(1.8, 4, k.abs(x)))
  return shade * k.mix(s.r, 0.33, moss), shade * k.mix(s.g, 0.45, moss), shade * k.mix(s.b, 0.2, moss), 1
end)

local pool = dps.NewMesh(function()
  dps.Color3f(0.12, 0.36, 0.42)
  scene.box({ 0, -1, 0 }, { 90, 2, 90 })
  dps.Translatef(0, 6.2, -3.5)
  dps.Rotatef(8.1, 1, 0, 0)
  scene.box({ 0, 0, -0.2 }, { 5.4, 0.5, 6.6 })
end)

local glints = dps.NewShader(function(s)
  local x, z = s.position.x, s.position.z
  local wave = k.noise(1.3 * x, 0.6 * s.time, 2.4 * z - s.time) + 0.6 * k.noise(4 * x, s.time, 6 * z - 2 * s.time)
  local glint = 0.05 * wave + 0.16 * k.smoothstep(0.45, 0.8, wave)
  return s.r + glint, s.g + glint, s.b + glint, 1
end)

dps.Prewarm(4)
dps.LookAt(5, 6, 21, 0, 4.1, 0)
dps.Perspective(38)
dps.ClearColor(0.62, 0.74, 0.84)
dps.Fog(0.62, 0.74, 0.84, 0.004)
dps.Sun(-0.8, -1, -0.45, 1.25, 1.22, 1.12)
dps.Ambient(0.42, 0.5, 0.6)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.25)

dps.On("draw", function()
  dps.DrawObjects(banks)
  dps.Shader(mossy)
  dps.DrawMesh(cliffs)
  dps.Shader(glints)
  dps.DrawMesh(pool)
end)

dps.Play(water, current, river)
dps.Play(spray, forces)
dps.Play(foam)
dps.Play(mist, drift, foot)
