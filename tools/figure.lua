-- Prints scripts/assets/figure.gltf: a figure with a skin, which walks on the spot toward +Z.
-- `./dev gallery` runs it.

local k = dps.kernel

local CELL = 0.036
local KEYS = 16
local STRIDE_SECONDS = 1.25

---@class Bone
---@field name string
---@field parent integer?
---@field joint table where it turns
---@field tip table
---@field radii number[] at the joint and at the tip
---@field swing fun(phase: number): number degrees about X

---@type Bone[]
local bones = {}

---@return integer index
local function bone(name, parent, joint, tip, radii, swing)
  bones[#bones + 1] = { name = name, parent = parent, joint = joint, tip = tip, radii = radii, swing = swing }
  return #bones
end

---@return fun(phase: number): number
local function wave(middle, reach, lag)
  return function(phase)
    return middle + reach * math.sin(phase - lag)
  end
end

local hips = bone("hips", nil, k.vec(0, 0.98, 0), k.vec(0, 1.12, 0), { 0.115, 0.09 }, wave(2, 0, 0))
local chest = bone("chest", hips, k.vec(0, 1.12, 0), k.vec(0, 1.36, 0), { 0.09, 0.125 }, wave(2, 0, 0))
local neck = bone("neck", chest, k.vec(0, 1.46, -0.01), k.vec(0, 1.6, 0), { 0.04, 0.04 }, wave(0, 0, 0))
bone("head", neck, k.vec(0, 1.64, 0.02), k.vec(0, 1.71, 0.01), { 0.07, 0.092 }, wave(-3, 0, 0))

for _, side in ipairs({ { "left", 1, 0 }, { "right", -1, math.pi } }) do
  local name, sign, lag = table.unpack(side)
  local function limb(part, parent, from, to, radii, swing)
    local mirror = k.vec(sign, 1, 1)
    return bone(name .. " " .. part, parent, mirror * from, mirror * to, radii, swing)
  end
  local function knee(phase)
    return 6 + 52 * math.max(0, math.cos(phase - lag + 0.5)) ^ 2
  end
  local shoulder = { 0.19, 1.42, 0 }
  local elbow = { 0.29, 1.14, -0.02 }
  local wrist = { 0.33, 0.86, 0 }
  local hip = { 0.09, 0.94, 0 }
  local kneecap = { 0.115, 0.52, 0.01 }
  local ankle = { 0.12, 0.08, -0.01 }

  limb("collar", chest, { 0.04, 1.4, 0 }, shoulder, { 0.07, 0.055 }, wave(0, 0, 0))
  local arm = limb("arm", chest, shoulder, elbow, { 0.052, 0.04 }, wave(4, 24, lag))
  limb("forearm", arm, elbow, wrist, { 0.042, 0.032 }, wave(-24, 12, lag + 0.5))
  local thigh = limb("thigh", hips, hip, kneecap, { 0.085, 0.055 }, wave(-8, -25, lag))
  local shin = limb("shin", thigh, kneecap, ankle, { 0.056, 0.036 }, knee)
  limb("foot", shin, ankle, { 0.125, 0.035, 0.14 }, { 0.042, 0.033 }, wave(-2, 8, lag + 2.2))
end

--- How far a point is outside a bone's flesh.
---@param part Bone
---@return number
local function gap(part, point)
  local axis = part.tip - part.joint
  local along = k.clamp(k.dot(point - part.joint, axis) / k.dot(axis, axis), 0, 1)
  return k.length(point - part.joint - axis * along) - k.mix(part.radii[1], part.radii[2], along)
end

--- How strongly a bone claims a point. The skin is where the claims add up to 1.
---@return number
local function claim(part, point)
  return math.exp(-gap(part, point) / 0.016)
end

---@return number
local function distance(point)
  local sum = 0
  for _, part in ipairs(bones) do
    sum = sum + claim(part, point)
  end
  return -0.016 * math.log(sum)
end

local AXES = { k.vec(1, 0, 0), k.vec(0, 1, 0), k.vec(0, 0, 1) }

local function normal(point)
  local slope = k.vec(0, 0, 0)
  for _, axis in ipairs(AXES) do
    slope = slope + axis * (distance(point + axis * 0.004) - distance(point - axis * 0.004))
  end
  return k.normalize(slope)
end

-- The skin is a surface net: a vertex for each cell that it passes through, and a quad for each edge.
local points = {}
local numbers = {}
local indices = {}

---@return string
local function name_of(cell)
  return ("%d %d %d"):format(cell.x, cell.y, cell.z)
end

---@return integer index from 0
local function vertex(cell)
  local key = name_of(cell)
  if not numbers[key] then
    local point = (cell + k.vec(0.5, 0.5, 0.5)) * CELL
    for _ = 1, 3 do
      point = point - normal(point) * distance(point)
    end
    numbers[key] = #points
    points[#points + 1] = point
  end
  return numbers[key]
end

local insides = {}

---@return boolean
local function lies_inside(corner)
  local key = name_of(corner)
  if insides[key] == nil then
    insides[key] = distance(corner * CELL) < 0
  end
  return insides[key]
end

local function mesh_edges(corner)
  local is_inside = lies_inside(corner)
  for index, axis in ipairs(AXES) do
    if is_inside ~= lies_inside(corner + axis) then
      local u = AXES[index % 3 + 1]
      local v = AXES[(index + 1) % 3 + 1]
      local quad = { vertex(corner), vertex(corner - u), vertex(corner - u - v), vertex(corner - v) }
      for _, place in ipairs(is_inside and { 1, 2, 3, 1, 3, 4 } or { 1, 3, 2, 1, 4, 3 }) do
        indices[#indices + 1] = quad[place]
      end
    end
  end
end

for y = -2, 52 do
  for x = -12, 12 do
    for z = -5, 6 do
      mesh_edges(k.vec(x, y, z))
    end
  end
end

--- The two bones that claim a point most, and the first one's share in 255ths.
---@return integer, integer, integer
local function owners(point)
  local order = {}
  for index, part in ipairs(bones) do
    order[index] = { index = index, weight = claim(part, point) ^ 0.6 }
  end
  table.sort(order, function(a, b)
    return a.weight > b.weight or (a.weight == b.weight and a.index < b.index)
  end)
  local share = order[1].weight / (order[1].weight + order[2].weight)
  return order[1].index, order[2].index, math.floor(255 * share + 0.5)
end

local buffer = ""
local views = {}
local accessors = {}
local COMPONENTS = { B = 5121, H = 5123, f = 5126 }
local WIDTHS = { SCALAR = 1, VEC3 = 3, VEC4 = 4, MAT4 = 16 }

--- Adds an accessor of `count` items, each of which `item` returns as numbers.
---@param format "B"|"H"|"f" as for `string.pack`
---@param more string? other JSON members
---@return integer index from 0
local function accessor(kind, format, count, item, more)
  local items = {}
  for index = 1, count do
    items[index] = string.pack("<" .. format:rep(WIDTHS[kind]), item(index))
  end
  local bytes = table.concat(items)
  views[#views + 1] = ('{"buffer":0,"byteOffset":%d,"byteLength":%d}'):format(#buffer, #bytes)
  buffer = buffer .. bytes .. ("\0"):rep(-#bytes % 4)
  local layout = '{"bufferView":%d,"componentType":%d,"count":%d,"type":"%s"%s}'
  accessors[#accessors + 1] = layout:format(#views - 1, COMPONENTS[format], count, kind, more or "")
  return #accessors - 1
end

---@return string
local function json_vector(vector)
  return ("[%.9g,%.9g,%.9g]"):format(string.unpack("<fff", string.pack("<fff", table.unpack(vector))))
end

local least, most = points[1], points[1]
for _, point in ipairs(points) do
  least = k.vec(math.min(least.x, point.x), math.min(least.y, point.y), math.min(least.z, point.z))
  most = k.vec(math.max(most.x, point.x), math.max(most.y, point.y), math.max(most.z, point.z))
end

local positions = accessor("VEC3", "f", #points, function(index)
  return table.unpack(points[index])
end, (',"min":%s,"max":%s'):format(json_vector(least), json_vector(most)))

local normals = accessor("VEC3", "f", #points, function(index)
  return table.unpack(normal(points[index]))
end)

local joints = accessor("VEC4", "B", #points, function(index)
  local first, second, share = owners(points[index])
  return first - 1, share < 255 and second - 1 or 0, 0, 0
end)

local weights = accessor("VEC4", "B", #points, function(index)
  local _, _, share = owners(points[index])
  return share, 255 - share, 0, 0
end, ',"normalized":true')

local triangles = accessor("SCALAR", "H", #indices, function(index)
  return indices[index]
end)

local unbind = accessor("MAT4", "f", #bones, function(index)
  local joint = bones[index].joint
  return 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -joint.x, -joint.y, -joint.z, 1
end)

local times = accessor("SCALAR", "f", KEYS + 1, function(key)
  return (key - 1) / KEYS * STRIDE_SECONDS
end, (',"min":[0],"max":[%g]'):format(STRIDE_SECONDS))

local samplers = {}
local channels = {}

---@param value fun(phase: number): number ...
local function channel(node, path, kind, value)
  local output = accessor(kind, "f", KEYS + 1, function(key)
    return value((key - 1) / KEYS * 2 * math.pi)
  end)
  channels[#channels + 1] = ('{"sampler":%d,"target":{"node":%d,"path":"%s"}}'):format(#samplers, node, path)
  samplers[#samplers + 1] = ('{"input":%d,"output":%d}'):format(times, output)
end

channel(hips - 1, "translation", "VEC3", function(phase)
  return 0.012 * math.sin(phase), bones[hips].joint.y - 0.022 + 0.022 * math.cos(2 * phase), 0
end)

local nodes = {}
local joint_nodes = {}
for index, part in ipairs(bones) do
  channel(index - 1, "rotation", "VEC4", function(phase)
    local half = math.rad(part.swing(phase)) / 2
    return math.sin(half), 0, 0, math.cos(half)
  end)

  local children = {}
  for other, child in ipairs(bones) do
    if child.parent == index then
      children[#children + 1] = other - 1
    end
  end
  local listed = #children > 0 and (',"children":[%s]'):format(table.concat(children, ",")) or ""
  local offset = part.parent and part.joint - bones[part.parent].joint or part.joint
  nodes[index] = ('{"name":"%s","translation":%s%s}'):format(part.name, json_vector(offset), listed)
  joint_nodes[index] = index - 1
end
nodes[#nodes + 1] = '{"name":"figure","mesh":0,"skin":0}'

---@return string
local function base64(bytes)
  local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
  local digits = {}
  for start = 1, #bytes, 3 do
    local bits = string.unpack(">I3", bytes, start)
    for shift = 18, 0, -6 do
      local digit = (bits >> shift & 63) + 1
      digits[#digits + 1] = DIGITS:sub(digit, digit)
    end
  end
  return table.concat(digits)
end

buffer = buffer .. ("\0"):rep(-#buffer % 3)
local attributes = '{"POSITION":%d,"NORMAL":%d,"JOINTS_0":%d,"WEIGHTS_0":%d}'
attributes = attributes:format(positions, normals, joints, weights)

print('{"asset":{"version":"2.0"},')
print(('"scenes":[{"nodes":[0,%d]}],'):format(#bones))
print(('"nodes":[%s],'):format(table.concat(nodes, ",")))
print(('"meshes":[{"primitives":[{"attributes":%s,"indices":%d}]}],'):format(attributes, triangles))
print(('"skins":[{"inverseBindMatrices":%d,"joints":[%s]}],'):format(unbind, table.concat(joint_nodes, ",")))
print(('"animations":[{"name":"walk","samplers":[%s],'):format(table.concat(samplers, ",")))
print(('"channels":[%s]}],'):format(table.concat(channels, ",")))
print(('"accessors":[%s],'):format(table.concat(accessors, ",")))
print(('"bufferViews":[%s],'):format(table.concat(views, ",")))
print(('"buffers":[{"byteLength":%d,'):format(#buffer))
print(('"uri":"data:application/octet-stream;base64,%s"}]}'):format(base64(buffer)))
