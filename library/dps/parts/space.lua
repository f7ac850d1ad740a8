-- Vectors and turns, as lists. Their numbers may be a kernel's, so a plain 0 or 1 records nothing.

local k = dps.kernel

---@alias parts.Vector any[] x, y and z.
---@alias parts.Axes parts.Vector[] Where a turn takes X, Y and Z.

local space = {}

local DEGREE = math.pi / 180

space.ZERO = { 0, 0, 0 }
space.ONE = { 1, 1, 1 }
space.UNTURNED = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }

---@return any
function space.plus(a, b)
  return a == 0 and b or b == 0 and a or a + b
end

---@return any
function space.times(a, b)
  return (a == 0 or b == 0) and 0 or a == 1 and b or b == 1 and a or a * b
end

local plus, times = space.plus, space.times

--- Calls a function with each number of a list, and with the same one of another list.
---@param fn function
---@param a any[]
---@param b any[]?
---@return any[]
function space.each(fn, a, b)
  local result = {}
  for index = 1, #a do
    result[index] = fn(a[index], b and b[index])
  end
  return result
end

---@param a any[]
---@param b any[]
---@return any[]
function space.add(a, b)
  return space.each(plus, a, b)
end

---@param a any[]
---@param b any[]
---@return any[]
function space.multiply(a, b)
  return space.each(times, a, b)
end

---@param a parts.Vector
---@return parts.Vector
function space.scale(a, factor)
  return space.multiply(a, { factor, factor, factor })
end

---@param a parts.Vector
---@param b parts.Vector
---@return parts.Vector
function space.subtract(a, b)
  return space.add(a, space.scale(b, -1))
end

---@param a parts.Vector
---@param b parts.Vector
---@return any
function space.dot(a, b)
  local products = space.multiply(a, b)
  return plus(plus(products[1], products[2]), products[3])
end

---@param a parts.Vector
---@return any
function space.length(a)
  return k.sqrt(space.dot(a, a))
end

--- Zero stays zero.
---@param a parts.Vector
---@return parts.Vector
function space.normalize(a)
  return space.scale(a, 1 / k.max(space.length(a), 1e-12))
end

---@param a parts.Vector
---@param b parts.Vector
---@return parts.Vector
function space.cross(a, b)
  local ahead = space.multiply({ a[2], a[3], a[1] }, { b[3], b[1], b[2] })
  local behind = space.multiply({ a[3], a[1], a[2] }, { b[2], b[3], b[1] })
  return space.subtract(ahead, behind)
end

---@param axes parts.Axes
---@param a parts.Vector
---@return parts.Vector
function space.turn(axes, a)
  local across = space.add(space.scale(axes[1], a[1]), space.scale(axes[2], a[2]))
  return space.add(across, space.scale(axes[3], a[3]))
end

---@param axes parts.Axes
---@param a parts.Vector
---@return parts.Vector
function space.turn_back(axes, a)
  return { space.dot(axes[1], a), space.dot(axes[2], a), space.dot(axes[3], a) }
end

--- The turn `inner`, and then `outer`.
---@param outer parts.Axes
---@param inner parts.Axes
---@return parts.Axes
function space.compose(outer, inner)
  return { space.turn(outer, inner[1]), space.turn(outer, inner[2]), space.turn(outer, inner[3]) }
end

---@param axis parts.Vector Of length 1.
---@return parts.Axes
function space.about(axis, degrees)
  if degrees == 0 then
    return space.UNTURNED
  end
  local sine, cosine = k.sin(degrees * DEGREE), k.cos(degrees * DEGREE)
  return space.each(function(own)
    local along = space.scale(axis, space.dot(axis, own))
    local across = space.scale(space.subtract(own, along), cosine)
    return space.add(space.add(along, across), space.scale(space.cross(axis, own), sine))
  end, space.UNTURNED)
end

--- About Z, then X, then Y, as `Rotation3f` turns.
---@param angles parts.Vector In degrees.
---@return parts.Axes
function space.from_angles(angles)
  local x, y, z = table.unpack(space.each(space.about, space.UNTURNED, angles))
  return space.compose(y, space.compose(x, z))
end

--- The turn about Z comes from the one about Y, so that they agree where Z points straight up.
---@param axes parts.Axes
---@return parts.Vector
function space.to_angles(axes)
  local right, up, front = table.unpack(axes)
  local y = k.atan(front[1], front[3])
  local ahead = { k.sin(y), 0, k.cos(y) }
  local aside = { ahead[3], 0, -ahead[1] }
  local x = k.atan(-front[2], space.dot(ahead, front))
  local z = k.atan(-space.dot(aside, up), space.dot(aside, right))
  return space.scale({ x, y, z }, 1 / DEGREE)
end

--- A turn that takes Y to a direction, and leaves Y alone if that is zero.
---@param direction parts.Vector
---@return parts.Axes
function space.heading(direction)
  local up = space.normalize(space.add(direction, { 0, 1e-9, 0 }))
  local right = space.normalize(space.cross(up, { 1e-4, 0, 1 }))
  return { right, up, space.cross(right, up) }
end

return space
