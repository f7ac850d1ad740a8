-- Closed vessels of every shape. Each encloses the point c, is about `size` across, and says how far out a point
-- is: above 1 is outside.

local t = require("testing")
local direction = t.direction
local length = t.length

return {
  function(r, c, size, ...)
    local ball = r:add("Sphere", c[1], c[2], c[3], 0, size, ...)
    dps.Set(ball, ({ { inverted = true }, { inner = size }, { inner = size, outer = 1.1 * size } })[math.random(3)])
    return function(x, y, z)
      return length(x, y, z) / size
    end
  end,
  function(r, c, size, ...)
    dps.Set(
      r:add("Cube", c[1] - size, c[2] + size, c[3] - size, c[1] + size, c[2] - size, c[3] + size, ...),
      { inverted = true }
    )
    return function(x, y, z)
      return math.max(math.abs(x), math.abs(y), math.abs(z)) / size
    end
  end,
  function(r, c, size, ...)
    local axis = direction()
    local name = ({ "Cylinder", "Cone" })[math.random(2)]
    local function at(height)
      return c[1] + height * axis[1], c[2] + height * axis[2], c[3] + height * axis[3]
    end
    local x0, y0, z0 = at(-size)
    local x1, y1, z1 = at(size)
    local body = r:add(name, x0, y0, z0, x1, y1, z1, 0, size, ...)
    if math.random(2) == 1 then
      dps.Set(body, { inverted = true })
    else -- a thin wall, closed by discs
      dps.Set(body, { inner = size })
      x0, y0, z0 = at(-0.9 * size)
      x1, y1, z1 = at(0.9 * size)
      r:add("Disc", x0, y0, z0, axis[1], axis[2], axis[3], 0, 2 * size, ...)
      r:add("Disc", x1, y1, z1, axis[1], axis[2], axis[3], 0, 2 * size, ...)
    end
    return function(x, y, z)
      local height = (x * axis[1] + y * axis[2] + z * axis[3]) / size
      local across = math.sqrt(math.max(0, (length(x, y, z) / size) ^ 2 - height ^ 2))
      return math.max(math.abs(height), name == "Cone" and across + (1 + height) / 2 or across)
    end
  end,
  function(r, c, size, ...) -- a tetrahedron, whose corners are all acute, of each kind of flat shape
    local normals = { { 1, 1, 1 }, { 1, -1, -1 }, { -1, 1, -1 }, { -1, -1, 1 } }
    local function corner(i, scale)
      return { c[1] - scale * normals[i][1], c[2] - scale * normals[i][2], c[3] - scale * normals[i][3] }
    end
    local a = corner(1, size)
    local b = corner(2, size)
    local d = corner(3, size)
    local e = corner(4, size)
    r:add("Plane", b[1], b[2], b[3], 1, 1, 1, ...)
    r:add("Triangle", a[1], a[2], a[3], d[1], d[2], d[3], e[1], e[2], e[3], ...)
    r:add("Triangle", a[1], a[2], a[3], b[1], b[2], b[3], e[1], e[2], e[3], ...)
    r:add(
      "Rectangle",
      a[1],
      a[2],
      a[3],
      b[1] - a[1],
      b[2] - a[2],
      b[3] - a[3],
      d[1] - a[1],
      d[2] - a[2],
      d[3] - a[3],
      ...
    )
    return function(x, y, z)
      return math.max(x + y + z, x - y - z, y - x - z, z - x - y) / size
    end
  end,
  function(r, c, size, ...) -- a box of six rectangles
    local x = c[1] - size
    local y = c[2] - size
    local z = c[3] - size
    local side = 2 * size
    for _, far in ipairs({ 0, side }) do
      r:add("Rectangle", x + far, y, z, 0, side, 0, 0, 0, side, ...)
      r:add("Rectangle", x, y + far, z, side, 0, 0, 0, 0, side, ...)
      r:add("Rectangle", x, y, z + far, side, 0, 0, 0, side, 0, ...)
    end
    return function(dx, dy, dz)
      return math.max(math.abs(dx), math.abs(dy), math.abs(dz)) / size
    end
  end,
}
