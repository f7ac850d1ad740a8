-- A magic portal. A ring source feeds a vortex, an orbit force holds some of the sparks in, and a
-- shader paints the surface. It is scenery: the surface stays until it is removed.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 1800, { min = 0, max = 12000 })
local rim = dps.Param("rim", { 0.25, 0.9, 1.7 })
local depths = dps.Param("depths", { 0.55, 0.15, 1 })

local sparks, surface = dps.GenParticleSystem(2)
local forces = dps.GenForceSet()
local objects = dps.GenObjectSet()
dps.Name(sparks, "sparks")
dps.Name(forces, "air")
dps.Name(surface, "surface")
dps.Name(objects, "objects")

local RADIUS = 2.6
local HEIGHT = 3.1

dps.NewForceSet(forces)
dps.NewVortex(0, HEIGHT, 0, 0, 0, 1, 420, 2)
dps.NewOrbitLine(0, HEIGHT, 0, 0, 0, 1, 150, 2)
dps.NewDamping(3)
dps.NewTurbulence(7, 1.2)
dps.EndForceSet()

dps.NewObjectSet(objects)
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.1, 0.4, 0)
dps.Blend(dps.ADDITIVE)
dps.Color3f(table.unpack(rim))
dps.BrightnessDev(0.3)
dps.ColorOverLife({
  { 0, { 1, 1, 1, 0 } },
  { 0.15, { 3, 2, 1.6, 1 } },
  { 0.5, { 1.8, 1.3, 1.5, 0.7 } },
  { 1, { 4, 0.4, 1, 0 } },
})
dps.Sprite(dps.STREAK, 0.07)
dps.Sizef(0.055, 0.02)
dps.Lifetimef(0.8, 0.35)
local ring = dps.NewDisc(0, HEIGHT, 0, 0, 0, 1, RADIUS - 0.1, RADIUS + 0.05, dps.SOURCE, rate, 0.4, 0.6)
dps.Name(ring, "rim")

dps.Sprite(dps.BILLBOARD)
dps.Texture(dps.STAR)
dps.Sizef(0.4, 0.15)
dps.Lifetimef(1.4, 0.4)
local glint = dps.NewDisc(0, HEIGHT, 0.2, 0, 0, 1, 1, RADIUS, dps.SOURCE, rate / 50, 3, 1)
dps.Name(glint, "glint")
dps.EndObjectSet()

dps.NewParticleSystem(surface)
dps.LoadDefaults()
dps.Color3f(table.unpack(depths))
dps.Shader(dps.LoadShader("assets/swirl.glsl"))
dps.Position3f(0, HEIGHT, 0)
dps.Sizef(2.1 * RADIUS)
dps.NewParticle()
dps.EndParticleSystem()

dps.LoadDefaults()
local ground = scene.ground(13, { 0.42, 0.42, 0.48 }, 0.15)

dps.Prewarm(1.5)
dps.LookAt(0, 3.4, 11.5, 0, 2.8, 0)
dps.ClearColor(0.015, 0.01, 0.035)
dps.Ambient(0.1, 0.09, 0.16)
local light = dps.NewLight(0, 1.8, 0.8, depths[1], 0.2 + depths[2], depths[3], 9)
dps.Set(light, { intensity = 4 })
scene.film(0.6)

dps.On("draw", function()
  dps.Gloss(0.5)
  dps.DrawMesh(ground)
  dps.DrawParticleSystem(surface)
end)

dps.Play(sparks, forces, objects)
