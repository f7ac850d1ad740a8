-- A small effect that the parameter `variant` decides, out of every part that an effect can have. Its top level draws no
-- random number of the engine's, unless some of its amounts are to be `unruly`.

if dps.Param("pooled", true) then
  dps.Pooled()
end
local k = dps.kernel
local state = dps.Param("variant", 1) * 7919 + 13
local function pick(n)
  state = (state * 48271) % 2147483647
  return state // 16 % n + 1
end
local is_unruly = dps.Param("unruly", false)
local function amount(most)
  local by_chance = pick(4) == 1 and is_unruly
  return most * (by_chance and math.random(2) / 2 or pick(1000) / 1000)
end

local FORCES = {
  function()
    dps.NewGravity(0, -amount(9), 0)
  end,
  function()
    dps.NewDamping(amount(2))
  end,
  function()
    dps.NewWind(1, 0, amount(2), amount(3))
  end,
  function()
    dps.NewRandomAccel(1, amount(2), 0.5)
  end,
  function()
    dps.NewRandomDisplace(0.1, 0.1, amount(0.3))
  end,
  function()
    dps.NewTurbulence(amount(9), 0.7, amount(3))
  end,
  function()
    dps.NewVortex(0.5, 0, 0, 0, 1, 0, amount(2), 0.5)
  end,
  function()
    dps.NewExplosion(0, 0.5, 0, 3, 4, 0.5, 0.5, 1.5)
  end,
  function()
    dps.NewGravitate(0.02, 0.3)
  end,
  function()
    dps.NewMatchVelocity(2, 0.5)
  end,
  function()
    dps.NewRestore(amount(2))
  end,
  function()
    dps.NewTargetSize(amount(2), 1)
  end,
  function()
    dps.NewSeek(0.5, 1.5, 0, amount(4), 3, 0.2)
  end,
  function()
    dps.NewPath({ { 0, 1, 0 }, { 1, 1.5, 0 }, { 0, 2, amount(1) } }, 2, amount(9))
  end,
  function()
    dps.NewKillOld(0.3 + amount(1))
  end,
  function()
    dps.NewKernel(function(p, dt)
      p.vx = p.vx + k.sin(9 * p.age) * dt
    end)
  end,
  function()
    dps.NewKernel(function(p, dt)
      p.vz = p.vz + (k.noise(p.time, p.origin.x, 0) + k.random() - k.seeded(1)) * dt
    end)
  end,
  function()
    dps.NewForceFunc(function(x)
      return -x, math.random(), 0
    end)
  end,
}

local ramp = dps.NewMesh(function()
  dps.Begin(dps.TRIANGLES)
  dps.Vertex3f(-2, -1, -2)
  dps.Vertex3f(2, 0, -2)
  dps.Vertex3f(0, 0, 3)
  dps.End()
end)
local OBSTACLES = {
  function()
    dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.1, 0.5, 0)
  end,
  function()
    dps.NewSphere(0.3, 1.8, 0, 0, 0.4, dps.COLLIDE, 0, 0.8, 0)
  end,
  function()
    dps.Set(dps.NewPlane(0.6, 0, 0, -1, 0, 0, dps.COLLIDE, 0, 0, 0), { stick = true })
  end,
  function()
    dps.NewPlane(0, 2, 0, 0, -1, 0, dps.KILL)
  end,
  function()
    dps.NewSphere(-0.5, 1.5, 0, 0, 0.3, dps.AVOID, 1, 0.2, 0.3)
  end,
  function()
    dps.NewMeshShape(ramp, 0, 0.1, 0, dps.COLLIDE, 0.1, 0.4, 0)
  end,
}

local systems = { dps.GenParticleSystem(pick(2)) }
local templates = dps.GenObjectSet()
local source = nil
local lifting = nil
dps.NewObjectSet(templates)
dps.Lifetimef(0.2, 0.05)
local spark = dps.NewSphere(0, 0, 0, 0, 0.05, dps.SOURCE, 20, 1, 0.3)
if pick(2) == 1 then
  dps.Set(spark, { per_distance = 4 })
end
dps.Emitter(spark, systems[1], { attach = "all" })
dps.BirthKernel(function(p)
  p.vx = p.parent.life
end)
local relay = dps.NewSphere(0.1, 0, 0, 0, 0.05, dps.SOURCE, 5, 0.5, 0)
dps.EndObjectSet()

local PARTS = {
  function()
    dps.Palette({ "#ff0000", "#00ff00" })
  end,
  function()
    dps.Trail(0.2)
  end,
  function()
    dps.Sprite(dps.RIBBON)
  end,
  function()
    dps.Mesh(ramp)
    dps.Spin3f(0, 0, 0, 90, 90, 90)
  end,
  function()
    dps.Light(1, 2)
    dps.Softness(0.2)
    dps.Sprite(dps.FLAT)
  end,
  function()
    dps.Shader(dps.NewShader(function(s)
      return s.r, k.sin(s.time), k.seeded(2), s.a
    end))
  end,
  function()
    dps.Emitter(spark, systems[pick(#systems)])
  end,
  function()
    dps.Spin3f(0, 0, 0, 90, 90, 90)
    local attach = ({ false, "position", "all" })[pick(3)]
    local options = { attach = attach, turn = pick(2) == 1, die = pick(2) == 1, color = true }
    dps.AddEmitter(pick(2) == 1 and spark or relay, systems[pick(#systems)], options)
  end,
  function()
    dps.AddEmitter(spark, systems[pick(#systems)], { on = pick(2) == 1 and "death" or "impact", count = 2 })
  end,
  function()
    dps.Sprite(dps.DECAL)
    dps.CastShadow(0.5)
  end,
  function()
    lifting = dps.BirthKernel(function(p, _, u)
      p.y = p.y + u.lift
    end, { lift = 0.5 })
  end,
  function()
    dps.BirthKernel(function(p)
      p.vx = p.vx + p.time + k.random()
      p.size = 0.1 + p.index % 3 / 10
    end)
  end,
  function()
    dps.DieFunc(function(p, ps)
      dps.Burst(spark, ps, math.random(2) + p % 2, dps.GetPosition(p))
    end)
  end,
  function()
    dps.CollideFunc(function(p)
      dps.Set(p, { size = math.random() })
    end)
  end,
}

local forces
local capacity
for _, ps in ipairs(systems) do
  local os = dps.GenObjectSet()
  forces = dps.GenForceSet()
  dps.NewForceSet(forces)
  for _ = 1, pick(4) do
    FORCES[pick(#FORCES)]()
  end
  dps.EndForceSet()
  dps.NewObjectSet(os)
  for _ = 1, pick(2) do
    dps.LoadDefaults()
    dps.Lifetimef(0.2 + amount(0.8), amount(0.2))
    dps.Sizef(0.2, amount(0.1))
    dps.Spinf(40, amount(50))
    dps.Massf(1, 0.2)
    for _ = 2, pick(4) do
      PARTS[pick(#PARTS)]()
    end
    source = dps.NewCone(0, 1, 0, 0.2, 0.3, 0, 0, 0.5, dps.SOURCE, 20 + amount(80), 2, 1)
    dps.Set(source, { spread = amount(30), inherit = pick(2) - 1 })
    if pick(2) == 1 then
      dps.Set(source, { bursts = { { amount(0.4), pick(40) } }, period = 0.5, per_distance = 3 })
    end
  end
  for _ = 2, pick(3) do
    OBSTACLES[pick(#OBSTACLES)]()
  end
  dps.EndObjectSet()
  capacity = pick(3) == 1 and 30 or 150
  dps.MaxParticles(ps, capacity)
  dps.Play(ps, forces, os)
end

local DEEDS = {
  function()
    dps.Burst(source, systems[1], math.random(9))
  end,
  function()
    dps.MoveTo(source, math.random(), 1, 0)
    dps.Set(source, { rate = 90 })
  end,
  function()
    dps.NewForceSet(forces)
    dps.NewWind(0, 0, 2, math.random())
    dps.EndForceSet()
  end,
  function()
    dps.IterateParticles(systems[1], forces)
  end,
  function()
    for p in dps.Each(systems[1]) do
      if p % 3 == 0 then
        dps.Remove(p)
      end
    end
  end,
  function()
    dps.Clear(systems[1])
  end,
  function()
    if lifting then
      dps.Set(lifting, { lift = math.random() })
    end
  end,
  function()
    dps.Sizef(math.random())
    dps.NewParticleSystem(systems[1])
    dps.NewParticles(3)
    dps.EndParticleSystem()
  end,
}
-- Any change to a system gives an instance a store of its own.
if dps.Param("apart", false) then
  dps.On("start", function()
    dps.MaxParticles(systems[#systems], capacity)
  end)
end
dps.On("test:burst", DEEDS[pick(#DEEDS)])
if pick(3) == 1 then
  dps.Every(0.2 + amount(0.3), DEEDS[pick(#DEEDS)])
end
if pick(4) == 1 then
  dps.Loop(0.5)
end
if pick(3) == 1 then
  dps.On("update", function()
    local own = dps.Instance()
    own.ticks = (own.ticks or 0) + 1
    if own.ticks == 45 then
      dps.Emit("test:burst")
    end
  end)
end
