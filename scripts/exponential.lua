-- Exponential growth. One particle bounces inside a ball, and its collide callback splits it in
-- two at every impact. MaxParticles is the cap: in a full system, NewParticle adds nothing.
-- It is scenery: the balls never die.

local scene = require("lib.scene")

dps.Pooled()
local cap = dps.Param("cap", 512, { min = 2, max = 20000 })
local scatter = dps.Param("scatter", 0.16, { min = 0, max = 1 })

local balls, wall = dps.GenParticleSystem(2)
local objects, templates = dps.GenObjectSet(2)
dps.Name(balls, "balls")
dps.Name(objects, "room")
dps.Name(wall, "wall")
dps.Name(templates, "templates")
dps.MaxParticles(balls, cap)

local RADIUS = 4
local SPEED = 17

-- `user` counts the generations, and each has its own hue.
local function hue(generation)
  local function wave(shift)
    return 0.75 + 0.7 * math.cos(0.62 * generation + shift)
  end
  return wave(-0.6), wave(-2.7), wave(-4.8)
end

local function split(ball, system)
  if dps.Count(system) >= cap then
    return
  end
  local generation = dps.Get(ball).user + 1
  local size = 0.2 + 1.1 * 0.75 ^ generation
  dps.Set(ball, { size = size })
  dps.LoadParticle(ball) -- the child is a copy, but for its callbacks
  dps.CollideFunc(split)
  dps.Color3f(hue(generation))
  dps.Userf(generation)
  dps.VelocityDev(scatter * SPEED, scatter * SPEED, scatter * SPEED)
  dps.NewParticleSystem(system)
  dps.NewParticle()
  dps.EndParticleSystem()
  dps.Set(ball, { user = generation })
  dps.Emit("exponential:split", generation)
end

dps.NewObjectSet(objects)
-- Inverted, a solid is a container.
local container = dps.NewSphere(0, 0, 0, 0, RADIUS, dps.COLLIDE, 0, 1, 0)
dps.Set(container, { inverted = true })
dps.EndObjectSet()

dps.Blend(dps.ADDITIVE)

dps.NewObjectSet(templates) -- a haze of dots, to show where the wall is
dps.Color3f(0.2, 0.35, 0.7)
dps.Sizef(0.09)
local source = dps.NewSphere(0, 0, 0, RADIUS, RADIUS, dps.SOURCE, 0, 0, 0)
dps.Name(source, "haze")
dps.Burst(source, wall, 2500)
dps.EndObjectSet()

dps.NewParticleSystem(balls)
dps.Color3f(hue(0))
dps.Sizef(1.3)
dps.Trail(0.08)
dps.Position3f(0, 2, 0)
dps.Velocity3f(SPEED, 0, 2)
dps.CollideFunc(split)
dps.NewParticle()
dps.EndParticleSystem()

dps.Duration(7)
dps.LookAt(0, 1.5, 11.5, 0, 0, 0)
dps.ClearColor(0.015, 0.015, 0.04)
scene.film(0.6)

dps.On("draw", function()
  dps.DrawParticleSystem(wall)
end)

dps.Play(balls, nil, objects)
