-- Gives birth on a mesh of the game's, and tells where.
local system = dps.GenParticleSystem()
local sources = dps.GenObjectSet()
local stand_in = dps.NewMesh(function()
  dps.SolidCube(1)
end)

dps.Lifetimef(0.1)
dps.NewObjectSet(sources)
dps.Name(dps.NewMeshShape(stand_in, 0, 0, 0, dps.SOURCE, 200, 0, 0), "body")
dps.EndObjectSet()

dps.On("test:ask", function()
  dps.Emit("probe:answer", 0, 0, dps.Get((dps.Each(system)())).position)
end)

dps.Play(system, nil, sources)
