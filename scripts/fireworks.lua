-- Fireworks. Rockets rise from a cone. When one dies, its callback adds a shell of sparks, and an
-- explosion force throws them apart.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 1.6, { min = 0.2, max = 8 })
local spark_count = dps.Param("sparks", 130, { min = 20, max = 600 })
local gold = dps.Param("gold", { 1.5, 0.9, 0.35 })

local rockets, sparks, embers, smoke = dps.GenParticleSystem(4)
local gravity, air = dps.GenForceSet(2)
local launcher, templates = dps.GenObjectSet(2)
dps.Name(rockets, "rockets")
dps.Name(sparks, "sparks")
dps.Name(air, "air")
dps.Name(embers, "embers")
dps.Name(smoke, "smoke")
dps.Name(gravity, "gravity")
dps.Name(launcher, "launcher")
dps.Name(templates, "templates")

dps.NewForceSet(gravity)
dps.NewGravity(0, -9.8, 0)
dps.EndForceSet()

dps.NewForceSet(air)
dps.NewGravity(0, -3.2, 0)
dps.NewDamping(1.5)
dps.EndForceSet()

-- A source in a set that is never iterated is a template, here for the glitter that things shed.
dps.NewObjectSet(templates)
dps.Blend(dps.ADDITIVE)
dps.Color3f(table.unpack(gold))
dps.ColorOverLife({ { 1.6, 1.6, 1.6, 1 }, { 1, 0.8, 0.5, 0.9 }, { 0.8, 0.3, 0.1, 0 } })
dps.Sizef(0.3, 0.1)
dps.Lifetimef(0.7, 0.25)
local tail = dps.NewSphere(0, 0, 0, 0, 0.05, dps.SOURCE, 160, 0.8, 0.5)
dps.Name(tail, "tail")

local glitter = dps.NewSphere(0, 0, 0, 0, 0.05, dps.SOURCE, 22, 0.4, 0.3)
dps.Name(glitter, "glitter")

-- Smoke, which the shells light.
dps.PushState()
dps.LoadDefaults()
dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.Sizef(7, 1)
dps.SizeOverLife({ 0.6, 1.2 })
dps.Rotationf(0, 40)
dps.Lifetimef(4, 0.5)
dps.ColorOverLife({ { 0, "#c0c0c000" }, { 0.1, "#c0c0c048" }, { 1, "#c0c0c000" } })
dps.Velocity3f(0.5, 0, 0)
local puff = dps.NewSphere(0, 0, 0, 1, 4, dps.SOURCE, 0, 0.4, 0.1)
dps.Name(puff, "puff")
dps.PopState()
dps.EndObjectSet()

local colors = { { 3.4, 0.9, 0.9 }, { 1, 1.9, 3.8 }, { 1, 2.6, 1.1 }, { 2.8, 1.2, 3.4 }, { 0.8, 2.5, 2.7 } }

local function any_color()
  dps.Color3f(table.unpack(colors[math.random(#colors)]))
end

-- Each kind of shell sets the state for its sparks and adds them. Heavy sparks fly less far.
local shells = {
  function() -- a peony, with a heart of another colour
    any_color()
    dps.Trail(0.45, 0.22)
    dps.NewParticles(spark_count)
    any_color()
    dps.Massf(2.3, 0.2)
    dps.NewParticles(spark_count // 2)
  end,
  function() -- a willow
    dps.Color3f(table.unpack(gold))
    dps.Sizef(0.35)
    dps.Massf(1.1, 0.15)
    dps.Lifetimef(3, 0.4)
    dps.Trail(1.5, 0.17)
    dps.NewParticles(spark_count * 3 // 4)
  end,
  function() -- a glittering chrysanthemum
    any_color()
    dps.Texture(dps.STAR)
    dps.Sizef(1.3, 0.3)
    dps.Rotationf(0, 90)
    dps.Emitter(glitter, embers)
    dps.NewParticles(spark_count * 2 // 3)
  end,
}

-- Mods may add to both. A mod's shell is the name of an event, so that its mistakes stay its own.
dps.Name(shells, "shells")
dps.Name(colors, "colors")

local function explode(rocket)
  local x, y, z = dps.GetPosition(rocket)
  -- A callback starts with the default state, at its particle.
  dps.Blend(dps.ADDITIVE)

  -- The flash.
  dps.NewParticleSystem(embers)
  dps.Sizef(7)
  dps.Lifetimef(0.25)
  dps.ColorOverLife({ { 1, 0.9, 0.7, 0.7 }, { 1, 0.5, 0.2, 0 } })
  dps.NewParticle()
  dps.EndParticleSystem()

  -- The sparks. The kinds of shell take turns.
  dps.NewParticleSystem(sparks)
  dps.Sizef(0.6, 0.1)
  dps.Lifetimef(1.9, 0.25)
  dps.Massf(1, 0.04)
  dps.ColorOverLife({
    { 0, { 0.5, 0.5, 0.5 } },
    { 0.1, { 1.3, 1.3, 1.3 } },
    { 0.7, { 1, 1, 1 } },
    { 1, { 1, 0.5, 0.2, 0 } },
  })
  local own = dps.Instance()
  own.launched = (own.launched or 0) + 1
  local shell = shells[own.launched % #shells + 1]
  if type(shell) == "string" then
    dps.Emit(shell, x, y, z, spark_count)
  else
    shell(x, y, z, spark_count)
  end
  dps.EndParticleSystem()

  -- One unseen particle is the whole shell's light, in its colour.
  dps.NewParticleSystem(embers)
  dps.Sizef(0)
  dps.Trail(nil)
  dps.Emitter(nil)
  dps.Light(0.9, 20)
  dps.ColorOverLife({ "#ffffff", "#ffffff00" })
  dps.NewParticle()
  dps.EndParticleSystem()

  dps.Burst(puff, smoke, 3, x, y, z)
  dps.NewForceSet(air)
  dps.NewExplosion(x, y, z, 120, 16 + 5 * math.random(), 1, 1, 1)
  dps.EndForceSet()
  dps.Emit("fireworks:burst", x, y, z)
end

dps.NewObjectSet(launcher)
dps.Sizef(0.7)
dps.ColorOverLife(nil)
dps.Lifetimef(1.7, 0.15)
dps.Emitter(tail, embers)
dps.DieFunc(explode)
dps.PositionDev(7, 0, 2)
local mortar = dps.NewCone(0, 1, 0, 0, 0, 0, 0, 0.3, dps.SOURCE, rate, 21, 1.5)
dps.Name(mortar, "mortar")
dps.EndObjectSet()

dps.Burst(mortar, rockets, 2)

dps.Prewarm(1.6)
dps.LookAt(0, 13, 39, 0, 18.5, 0)
dps.ClearColor(0.012, 0.016, 0.045)
dps.Ambient(0.12, 0.13, 0.2)
scene.film(0.8)

dps.Play(rockets, gravity, launcher)
dps.Play(sparks, air)
dps.Play(embers, air)
dps.Play(smoke)
