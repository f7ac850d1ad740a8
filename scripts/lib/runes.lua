-- Runes for magic circles. `aura` and `magic` share them.

local COUNT = 24
local KINDS = 6

local runes = {}

--- The share of a band after which its runes repeat.
runes.PERIOD = KINDS / COUNT

--- A band of runes between two rules. Each is a stem and a few strokes between the points of a grid.
---@return integer texture
function runes.band()
  local strokes = {}
  for rune = 0, KINDS - 1 do
    strokes[rune] = { { 0.5, 0.22, 0.5, 0.78 } }
    for stroke = 2, math.random(3, 4) do
      local from_y = 0.08 + 0.14 * math.random(5)
      local to_x = math.random(2) * 0.52 - 0.28
      local to_y = 0.08 + 0.14 * math.random(5)
      strokes[rune][stroke] = { 0.5, from_y, to_x, to_y }
    end
  end

  return dps.NewTexture(32 * COUNT, 32, function(u, v)
    local nearest = math.abs(math.abs(v - 0.5) - 0.44)
    local x = u * COUNT % 1
    for _, line in ipairs(strokes[math.floor(u * COUNT) % KINDS]) do
      local dx = line[3] - line[1]
      local dy = line[4] - line[2]
      local px = x - line[1]
      local py = v - line[2]
      local along = math.max(0, math.min(1, (px * dx + py * dy) / (dx * dx + dy * dy)))
      nearest = math.min(nearest, math.sqrt((px - along * dx) ^ 2 + (py - along * dy) ^ 2))
    end
    return 1, 1, 1, math.max(0, 1.3 - nearest / 0.035)
  end)
end

return runes
