-- The scenes of the simulation benchmark. peer.lua has the first six as hand-written loops.

local name = dps.Param("scene", "ballistic")
local count = dps.Param("count", 100000)
local copies = dps.Param("systems", 1)
local force = dps.Param("force", "") -- for the scene that prices one force

local systems = { dps.GenParticleSystem(copies) }
local forces = dps.GenForceSet()
local objects = dps.GenObjectSet()
local k = dps.kernel
dps.Distribution(dps.UNIFORM)
dps.Blend(dps[dps.Param("blend", "ALPHA")])

local function scatter(reach, speed)
  dps.PositionDev(reach, reach, reach)
  dps.VelocityDev(speed, speed, speed)
  for _, system in ipairs(systems) do
    dps.NewParticleSystem(system)
    dps.NewParticles(count)
    dps.EndParticleSystem()
  end
end

local function mortal(callback)
  dps.DieFunc(callback)
  dps.Lifetimef(1 / 60)
  dps.NewPlane(0, 0, 0, 0, 1, 0, dps.SOURCE, 60 * count, 0, 0)
end

local function rain(ground)
  dps.NewGravity(0, -9.8, 0)
  dps.Lifetimef(2.5)
  dps.NewRectangle(-40, 12, -40, 80, 0, 0, 0, 0, 80, dps.SOURCE, count / 2.5, 0, 0)
  ground(dps.COLLIDE, 0.2, dps.Param("resilience", 0.5), 0)
end

local function hills(triangles)
  local side = math.floor(math.sqrt(triangles / 2) + 0.5)
  local function corner(i, j)
    local x, z = 100 * i / side - 50, 100 * j / side - 50
    dps.Vertex3f(x, 2 * k.noise(x / 12, 0.5, z / 12), z)
  end
  return dps.NewMesh(function()
    for i = 1, side do
      dps.Begin(dps.TRIANGLE_STRIP)
      for j = 0, side do
        corner(i - 1, j)
        corner(i, j)
      end
      dps.End()
    end
  end)
end

-- Each tick gives birth to all the particles anew.
local function births(kernel)
  dps.BirthKernel(kernel)
  dps.Lifetimef(3, 1)
  dps.Sizef(0.1, 0.02)
  local source = dps.NewSphere(0, 0, 0, 1, 1, dps.SOURCE, 0, 2, 1)
  dps.On("update", function()
    dps.Clear(systems[1])
    dps.Burst(source, systems[1], count)
  end)
  dps.TimeIncrementf(0)
end

local scenes = {
  ballistic = function()
    scatter(1, 1)
    dps.NewGravity(0, -9.8, 0)
    dps.NewDamping(0.1)
  end,
  fountain = function()
    dps.NewGravity(0, -9.8, 0)
    dps.NewDamping(0.1)
    dps.NewTargetColor(1, 0.2, 0.1, 0, 0.5)
    dps.Lifetimef(3)
    dps.VelocityDev(2, 2, 2)
    dps.NewDisc(0, 0.1, 0, 0, 1, 0, 0, 1, dps.SOURCE, count / 3, 10, 0)
    dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.1, 0.5, 0)
    dps.NewSphere(2, 2, 0, 0, 1, dps.COLLIDE, 0.1, 0.5, 0)
  end,
  obstacles = function()
    dps.Velocity3f(0, -6, 0)
    scatter(20, 1)
    for x = -18.75, 19, 2.5 do
      for y = -17.5, 18, 5 do
        for z = -17.5, 18, 5 do
          dps.NewSphere(x, y, z, 0, 1, dps.COLLIDE, 0, 1, 0)
        end
      end
    end
    dps.Set(dps.NewCube(-20, -20, -20, 20, 20, 20, dps.COLLIDE, 0, 1, 0), { inverted = true })
  end,
  nbody = function()
    scatter(10, 0)
    dps.NewGravitate(0.01, 0.5)
  end,
  flock = function()
    scatter(10, 1)
    dps.NewMatchVelocity(30, 1.5)
  end,
  kernel = function()
    scatter(10, 0)
    dps.NewKernel(function(p, dt)
      local pull = dt / k.sqrt(1 + p.x ^ 2 + p.y ^ 2 + p.z ^ 2)
      p.vx = p.vx + dt * k.sin(p.y) - pull * p.x
      p.vy = p.vy + dt * k.cos(p.z) - pull * p.y
      p.vz = p.vz - pull * p.z
    end)
    dps.NewDamping(0.1)
  end,

  tree = function()
    scatter(10, 0)
    dps.Set(dps.NewGravitate(0.01, 0.5), { theta = 0.7 })
  end,
  ballistic_kernel = function()
    scatter(1, 1)
    dps.NewKernel(function(p, dt)
      local kept = k.exp(-0.1 * dt)
      p.vx = p.vx * kept
      p.vy = (p.vy - 9.8 * dt) * kept
      p.vz = p.vz * kept
    end)
  end,
  sprites = function()
    dps.Lifetimef(100, 10)
    dps.Sizef(0.1, 0.02)
    dps.ColorOverLife({ { 1, 1, 1, 1 }, { 1, 0.5, 0, 0 } })
    scatter(3, 1)
  end,
  plane = function()
    rain(function(...)
      dps.NewPlane(0, 0, 0, 0, 1, 0, ...)
    end)
  end,
  terrain = function()
    local mesh = hills(dps.Param("triangles", 100000))
    for _ = 2, dps.Param("shapes", 1) do
      dps.NewMeshShape(mesh, 0, -9, 0, dps.KILL)
    end
    rain(function(...)
      dps.NewMeshShape(mesh, 0, 0, 0, ...)
    end)
  end,
  unused_terrain = function()
    hills(100000)
  end,
  births = function()
    births(nil)
  end,
  birth_kernel = function()
    births(function(p)
      local angle = 0.1 * p.index
      local radius = 1 + 0.5 * k.random()
      p.x = p.x + radius * k.cos(angle)
      p.z = p.z + radius * k.sin(angle)
      p.vy = p.vy + radius
      p.size = p.size * radius
    end)
  end,
  deaths = function()
    mortal(nil)
  end,
  callbacks = function()
    mortal(function() end)
  end,
  force = function()
    scatter(5, 1)
    assert(load(force))()
  end,
}

for _, system in ipairs(systems) do
  dps.MaxParticles(system, 3 * count)
end
dps.NewForceSet(forces)
dps.NewObjectSet(objects)
scenes[name]()
dps.EndObjectSet()
dps.EndForceSet()

dps.On("update", function()
  for i = 1, #systems do
    dps.IterateParticles(systems[i], forces, objects)
  end
end)
dps.On("draw", function()
  for i = 1, #systems do
    dps.DrawParticleSystem(systems[i])
  end
end)
