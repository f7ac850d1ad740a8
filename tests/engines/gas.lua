-- A fire in a gas.
require("stage")

local fire = dps.NewGas(-2, -3, -2, 2, 4, 2, 32)
local things = dps.GenObjectSet()
dps.NewObjectSet(things)
dps.Feed(fire, dps.NewSphere(0, -2, 0, 0, 0.9, dps.SOURCE, 0, 0, 0), { fuel = 6, smoke = 3 })
dps.EndObjectSet()
dps.Play(fire, nil, things)
