-- The scenes of `parents.rs`. Each has about 100,000 particles.

local kind = dps.Param("kind", "free")

local carriers, middle, children = dps.GenParticleSystem(3)
local gravity = dps.GenForceSet()
local ground, templates = dps.GenObjectSet(2)

dps.NewForceSet(gravity)
dps.NewGravity(0, -9.8, 0)
dps.EndForceSet()

local function source(set, rate, speed)
  dps.NewObjectSet(set)
  local made = dps.NewDisc(0, 0.5, 0, 0, 1, 0, 0, 0.1, dps.SOURCE, rate, speed, 0.2 * speed)
  dps.EndObjectSet()
  dps.LoadDefaults()
  return made
end

local function add(ps, count)
  dps.NewParticleSystem(ps)
  dps.NewParticles(count)
  dps.EndParticleSystem()
end

local scenes = {}

function scenes.free()
  dps.VelocityDev(1, 1, 1)
  add(children, 100000)
end

-- 100 carriers have 10 each, and those have 100 each. All the carriers turn.
function scenes.attached()
  local leaf = source(templates, 0, 1)
  dps.Set(leaf, { bursts = { { 0, 100 } } })
  dps.Emitter(leaf, children, { attach = "all" })
  dps.Spin3f(0, 0, 0, 90, 90, 90)

  local branch = source(templates, 0, 1)
  dps.Set(branch, { bursts = { { 0, 10 } } })
  dps.Emitter(branch, middle, { attach = "all" })
  dps.Spin3f(0, 0, 0, 90, 90, 90)
  dps.VelocityDev(1, 1, 1)
  add(carriers, 100)
end

-- Each tick has 1,000 events, and each of those has four births.
local function events(prepare)
  dps.Lifetimef(0.3)
  prepare(source(templates, 0, 2))
  dps.Lifetimef(0.4)
  source(ground, 60000, 0)
  dps.NewObjectSet(ground)
  dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0, 0.5, 0)
  dps.EndObjectSet()
end

for _, on in ipairs({ "death", "impact" }) do
  scenes[on] = function()
    events(function(spark)
      dps.Emitter(spark, children, { on = on, count = 4 })
    end)
  end
end

scenes["death by Lua"] = function()
  events(function(spark)
    dps.DieFunc(function(p)
      dps.Burst(spark, children, 4, dps.GetPosition(p))
    end)
  end)
end

scenes["impact by Lua"] = function()
  events(function(spark)
    dps.CollideFunc(function()
      local x, y, z, nx, ny, nz = dps.GetContact()
      dps.Burst(spark, children, 4, x, y, z, nx, ny, nz)
    end)
  end)
end

-- Three copies of the figure have 10,400 triangles.
function scenes.pose()
  local figure = dps.LoadMesh("figures.gltf")
  dps.Lifetimef(0.01)
  dps.NewObjectSet(ground)
  dps.Set(dps.NewMeshShape(figure, 0, 0, 0, dps.SOURCE, 600, 1, 0), { inherit = 1 })
  dps.EndObjectSet()
  dps.On("update", function()
    dps.Pose(figure, "walk", dps.GetTime())
  end)
end

scenes[kind]()
dps.Play(carriers, gravity, ground)
dps.Play(middle)
dps.Play(children, gravity)
