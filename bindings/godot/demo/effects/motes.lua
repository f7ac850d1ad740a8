-- Motes that a mesh sheds. The node's Source Mesh takes the place of the source that is named "body".
dps.Pooled()
local motes = dps.GenParticleSystem()
local forces = dps.GenForceSet()
local sources = dps.GenObjectSet()
dps.NewForceSet(forces)
dps.NewWind(0, 0.6, 0, 2)
dps.NewTurbulence(1.5, 0.6)
dps.EndForceSet()

local stand_in = dps.NewMesh(function()
  dps.SolidSphere(0.5)
end)

dps.Blend(dps.ADDITIVE)
dps.ColorOverLife({ { 1, 3, 4 }, { 0.2, 0.5, 2, 0 } })
dps.Sizef(0.05, 0.015)
dps.Lifetimef(1.2, 0.3)
dps.NewObjectSet(sources)
dps.Name(dps.NewMeshShape(stand_in, 0, 0, 0, dps.SOURCE, 2000, 0.1, 0.05), "body")
dps.EndObjectSet()

dps.Play(motes, forces, sources)
