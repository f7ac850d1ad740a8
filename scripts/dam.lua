-- A dam breaks. A block of water stands behind a gate, which lifts. The water is a liquid that is drawn
-- as one surface, and a kernel turns it white where it thins out. It is scenery, and never finishes.

local scene = require("lib.scene")

dps.Pooled()
local fineness = dps.Param("fineness", 1, { min = 0.25, max = 2 })
local viscosity = dps.Param("viscosity", 0, { min = 0, max = 0.2 })

local k = dps.kernel
local SPACING, PERIOD = 0.055 / fineness, 9

local water = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local tank, templates = dps.GenObjectSet(2)
dps.Name(water, "water")
dps.Name(forces, "forces")
dps.Name(tank, "tank")
dps.Name(templates, "templates")

dps.Attribute("foam", 0)
dps.NewForceSet(forces)
dps.NewGravity(0, -9.8, 0)
dps.NewLiquid(SPACING, { viscosity = viscosity })
dps.NewKernel(function(p, dt)
  local is_torn = k.smoothstep(0.7, 0.35, p.density) * k.smoothstep(1, 3, k.length(p.velocity))
  p.foam = k.max(p.foam * k.exp(-1.8 * dt), is_torn)
  p.r, p.g, p.b, p.a = k.curve({ { 0.05, 0.45, 0.68, 0.3 }, { 0.95, 1, 1.05, 0.55 } }, p.foam)
  p.size = SPACING * k.mix(0.3, 2.1, k.smoothstep(0, 0.55, p.density))
end)
dps.EndForceSet()

dps.NewObjectSet(tank)
dps.Set(dps.NewCube(-2.4, 0, -0.7, 2.4, 5, 0.7, dps.COLLIDE, 0.01, 0, 0), { inverted = true })
dps.Color3f(0.85, 0.42, 0.2)
local gate = dps.NewCube(-1.1, 0, -0.72, -1.04, 1.7, 0.72, dps.COLLIDE, 0, 0, 0)
dps.Color3f(0.8, 0.78, 0.74)
dps.NewCylinder(0.9, 0, 0.15, 0.9, 1.1, 0.15, 0, 0.2, dps.COLLIDE, 0, 0, 0)
dps.EndObjectSet()

dps.NewObjectSet(templates)
dps.Sprite(dps.SURFACE)
dps.Sizef(2.1 * SPACING)
dps.Color4f(0.05, 0.45, 0.68, 0.3)
dps.Gloss(0.85)
dps.Distort(0.03)
dps.PositionDev(0.02 * SPACING, 0, 0.02 * SPACING) -- or it would fall in perfect rows
local reservoir = dps.NewCube(-2.4, 0, -0.7, -1.1, 1.45, 0.7, dps.SOURCE, 0, 0, 0)
dps.Name(reservoir, "reservoir")
dps.EndObjectSet()
dps.LoadDefaults()

local function fill()
  dps.MoveTo(gate, -1.1, 0, -0.72, true)
  dps.Clear(water)
  dps.BurstGrid(reservoir, water, SPACING)
end
fill()
dps.Every(PERIOD, fill)

dps.On("update", function()
  dps.MoveTo(gate, -1.1, 1.8 * k.smoothstep(0.2, 0.7, dps.GetTime() % PERIOD), -0.72)
end)

local basin = dps.NewMesh(function()
  scene.box({ 0, -0.1, -0.05 }, { 5.1, 0.2, 1.6 })
  scene.box({ 0, 1, -0.8 }, { 5.1, 2, 0.1 })
  scene.box({ -2.5, 1, 0 }, { 0.1, 2, 1.5 })
  scene.box({ 2.5, 1, 0 }, { 0.1, 2, 1.5 })
end)
local tiles = dps.NewShader(function(s)
  local across = k.abs((s.position * 4 + 0.3) % 1 - 0.5) * (1 - k.abs(s.normal))
  local shade = k.mix(0.62, 0.45, k.smoothstep(0.45, 0.48, k.max(across.x, across.y, across.z)))
  return shade, 0.97 * shade, 0.92 * shade, 1
end)

dps.LookAt(0.9, 2.9, 5.2, 0, 0.7, 0)
dps.Perspective(38)
dps.ClearColor(0.16, 0.19, 0.24)
dps.Sun(-0.35, -1, -0.6, 1, 0.97, 0.9)
dps.Ambient(0.5, 0.54, 0.6)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.15)

dps.On("draw", function()
  dps.DrawObjects(tank)
  dps.Shader(tiles)
  dps.DrawMesh(basin)
end)

dps.Play(water, forces, tank)
