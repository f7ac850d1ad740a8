-- Birth rules, timelines and meshes. shapes.txt pins what comes of it.
local ps = dps.GenParticleSystem()
local fs = dps.GenForceSet()
local os = dps.GenObjectSet()
local k = dps.kernel
dps.Attribute("heat", 1, 1)
dps.Spin3f(0, 0, 0, 90, 90, 90)
dps.Lifetimef(0.5, 0.2)
dps.Palette({ "#ff8000", "#0080ff80" })
dps.BirthKernel(function(p)
  p.velocity = p.velocity + k.curl(p.x, p.index, k.random())
end)
dps.NewForceSet(fs)
dps.NewRadial(0, 0, 0, 0, 1, 0, 9, 3)
dps.NewFriction(1)
dps.NewKernel(function(p)
  p.heat = p.heat + p.contact + k.sample(dps.STAR, p.x, p.y)
  p.rx = p.rx + k.curve({ 0, 1 }, k.seeded(1))
end)
dps.EndForceSet()
dps.NewObjectSet(os)
local ball = dps.NewMesh(function()
  dps.SolidSphere(2)
end)
local all = {
  dps.NewImageShape(dps.NewText("dps"), 0, 0, 0, 1, 0, 0, 0, 1, 0, dps.SOURCE, 20000, 5, 2),
  dps.NewMeshShape(ball, 0.5, 0, 0, dps.SOURCE, 0, -3, 1),
  dps.NewMeshShape(ball, 0, 0, 0, dps.COLLIDE, 0.1, 0, 0),
  dps.NewCone(0, 1, 0, 0, 0, 1, 0, 1, dps.COLLIDE, 0, 1, 0),
}
dps.EndObjectSet()
dps.Set(all[2], { bursts = { { 0.1, 3000 } }, period = 0.25 })
dps.Set(all[3], { align = true })
dps.Set(all[4], { stick = true })
dps.On("update", function()
  for n, object in ipairs(all) do
    dps.TurnTo(object, 50 * dps.GetTime(), n * 40 * dps.GetTime(), 0)
  end
end)
dps.Play(ps, fs, os)
