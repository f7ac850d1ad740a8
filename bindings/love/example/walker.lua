-- A figure that the game animates itself, as triangles.
local walker = { indices = {} }

--- Each hangs from a joint at some height, and swings so far.
local LIMBS = {
  { joint = 78, length = 14, width = 13, swing = 0 },
  { joint = 62, length = 30, width = 17, swing = 0 },
  { joint = 60, length = 28, width = 6, swing = 0.8 },
  { joint = 60, length = 28, width = 6, swing = -0.8 },
  { joint = 34, length = 34, width = 8, swing = 0.5 },
  { joint = 34, length = 34, width = 8, swing = -0.5 },
}

for limb = 0, #LIMBS - 1 do
  for _, corner in ipairs({ 1, 2, 3, 3, 2, 4 }) do
    table.insert(walker.indices, 4 * limb + corner)
  end
end

---@param time number
---@return number x
function walker.place(time)
  return 400 + 300 * math.sin(0.3 * time)
end

---@param time number
---@return number[] vertices The x and the y of each, from between its feet.
function walker.pose(time)
  local vertices = {}
  for _, limb in ipairs(LIMBS) do
    local hinge = love.math.newTransform(0, -limb.joint, limb.swing * math.sin(6 * time))
    for corner = 0, 3 do
      local x, y = hinge:transformPoint((corner % 2 - 0.5) * limb.width, math.floor(corner / 2) * limb.length)
      table.insert(vertices, x)
      table.insert(vertices, y)
    end
  end
  return vertices
end

---@param time number
---@param ground number
function walker.draw(time, ground)
  local vertices = walker.pose(time)
  love.graphics.push()
  love.graphics.translate(walker.place(time), ground)
  for first = 1, #vertices, 8 do
    local x1, y1, x2, y2, x3, y3, x4, y4 = unpack(vertices, first, first + 7)
    love.graphics.polygon("fill", x1, y1, x2, y2, x4, y4, x3, y3)
  end
  love.graphics.pop()
end

return walker
