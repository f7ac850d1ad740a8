-- A floor and some solids, with 2,000 puffs that cast shadows or with 1,000 marks.

local shadows = dps.Param("shadows", false)
local sprite = dps.Param("sprite", "BILLBOARD")

local ps = dps.GenParticleSystem()

dps.Sprite(dps[sprite])
dps.Texture(dps.CLOUD)
dps.NewParticleSystem(ps)
if sprite == "BILLBOARD" then
  dps.Lit(1)
  dps.CastShadow(0.5)
  dps.Sizef(0.8)
  dps.Position3f(0, 3, 0)
  dps.PositionDev(2, 1, 2)
  dps.NewParticles(2000)
else
  dps.Sizef(0.8)
  dps.Position3f(0, 0.01, 0)
  dps.PositionDev(4, 0, 4)
  dps.NewParticles(1000)
end
dps.EndParticleSystem()
dps.LoadDefaults()

local scenery = dps.NewMesh(function()
  dps.Translatef(0, -20, 0)
  dps.SolidCube(40)
  dps.Translatef(0, 20.8, 0)
  for _ = 1, 8 do
    dps.Rotatef(45, 0, 1, 0)
    dps.Translatef(6, 0, 0)
    dps.SolidSphere(0.8)
    dps.Translatef(-6, 0, 0)
  end
end)

dps.LookAt(0, 8, 15, 0, 1.5, 0)
dps.Sun(1, -1, -0.3, 1, 1, 1)
dps.Ambient(0.3, 0.3, 0.3)
dps.Shadows(shadows)

dps.On("draw", function()
  dps.DrawMesh(scenery)
end)

dps.Play(ps)
