-- A magic circle of nested, turning parts. Each part is a particle that is attached to its carrier: the
-- circle carries five seals, each seal a small circle of motes, and each mote sheds dust. No Lua runs.
-- It is scenery: its parts last for ever.

local runes = require("lib.runes")
local scene = require("lib.scene")

dps.Pooled()
local color = dps.Param("color", { 0.62, 0.35, 1 })
local accent = dps.Param("accent", { 1, 0.72, 0.3 })
local seals = dps.Param("seals", 5, { min = 3, max = 9 })

local k = dps.kernel

local parts, dust = dps.GenParticleSystem(2)
local air = dps.GenForceSet()
local templates = dps.GenObjectSet()
dps.Name(parts, "parts")
dps.Name(dust, "dust")
dps.Name(air, "air")
dps.Name(templates, "templates")

local band = runes.band()

-- A flat band of runes of radius 1, round a star with so many points.
local function circle(points)
  return dps.NewMesh(function()
    dps.Blend(dps.ADDITIVE)
    dps.Rotatef(-90, 1, 0, 0)
    local inner = 0.82 * math.cos(2 * math.pi / math.max(points, 1))
    for side = 1, points do
      dps.PushMatrix()
      dps.Rotatef(360 * side / points, 0, 0, 1)
      scene.box({ inner, 0, 0 }, { 0.012, 2 * math.sqrt(0.82 ^ 2 - inner ^ 2), 0.001 })
      dps.PopMatrix()
    end
    dps.Texture(band)
    dps.SolidRing(0.82, 1)
  end)
end

local function glow(tint, light)
  dps.Blend(dps.ADDITIVE)
  dps.Color3f(light * tint[1], light * tint[2], light * tint[3])
end

-- Makes a source that sets `count` of the present state evenly round its carrier, once.
local function around(name, count, radius, height)
  dps.BirthKernel(function(p)
    local angle = 2 * math.pi * p.index / count
    p.position = k.vec(radius * k.cos(angle), height, radius * k.sin(angle))
  end)
  local source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0)
  dps.Set(source, { bursts = { { 0, count } } })
  dps.Name(source, name)
  dps.LoadDefaults()
  return source
end

local function carry(source)
  dps.AddEmitter(source, parts, { attach = "all", die = true })
end

dps.NewForceSet(air)
dps.NewWind(0, 1, 0, 1.2)
dps.NewTurbulence(0.7, 1)
dps.EndForceSet()

dps.NewObjectSet(templates)
glow(accent, 4)
dps.Texture(dps.STAR)
dps.Sizef(0.09, 0.04)
dps.Lifetimef(1.5, 0.5)
dps.SizeOverLife({ 1, 0.8, 0 })
local glitter = dps.NewSphere(0, 0, 0, 0, 0.03, dps.SOURCE, 14, 0.1, 0.05)
dps.Name(glitter, "glitter")
dps.LoadDefaults()

glow(accent, 5)
dps.Sizef(0.14)
dps.Trail(1.1, 0.06)
dps.Emitter(glitter, dust)
local motes = around("motes", 3, 0.42, 0.3)

glow(accent, 2.6)
dps.Mesh(circle(5))
dps.Sizef(0.52)
dps.Spin3f(0, -130, 0)
dps.Light(0.3, 2.2)
carry(motes)
local seal = around("seals", seals, 2.55, 0.08)

glow(color, 3)
dps.Mesh(circle(7))
dps.Sizef(1.45)
dps.Spin3f(0, -42, 0)
local inner = around("inner", 1, 0, 0.04)

-- The gimbals are three rings, each of which turns within the one before.
glow(color, 9)
dps.Texture(dps.STAR)
dps.Sizef(1.3)
dps.Spinf(25)
dps.Light(0.45, 6.5)
local gimbal = around("heart", 1, 0, 0)

local ring = circle(0)
for depth, spin in ipairs({ { 90, 0, 0 }, { 0, 0, 65 }, { 40, 30, 0 } }) do
  glow(depth == 2 and accent or color, 3)
  dps.Mesh(ring)
  dps.Sizef(0.3 + 0.24 * depth)
  dps.Spin3f(table.unpack(spin))
  carry(gimbal)
  gimbal = around("gimbal " .. depth, 1, 0, depth == 3 and 1.9 or 0)
end
dps.EndObjectSet()

glow(color, 3)
dps.Mesh(circle(0))
dps.Sizef(2)
dps.Spin3f(0, 18, 0)
dps.Position3f(0, 0.03, 0)
carry(seal)
carry(inner)
carry(gimbal)
dps.NewParticleSystem(parts)
dps.NewParticle()
dps.EndParticleSystem()

dps.LoadDefaults()
local ground = scene.ground(11, { 0.38, 0.38, 0.44 }, 0.15)

dps.Prewarm(3)
dps.LookAt(0, 4.1, 6.6, 0, 0.6, 0)
dps.ClearColor(0.025, 0.02, 0.045)
dps.Ambient(0.1, 0.1, 0.16)
dps.Antialias(4)
scene.film(0.5)

dps.On("draw", function()
  dps.DrawMesh(ground)
end)

dps.Play(parts)
dps.Play(dust, air)
