-- What the lit effects share: a way of seeing light, fire, and some scenery for light to fall on.

local scene = {}

local k = dps.kernel

--- Adds light in linear space, and takes it to white as film does.
---@param bloom number
function scene.film(bloom)
  dps.Linear(true)
  dps.ToneMap(dps.FILMIC)
  dps.Bloom(bloom, 1.8)
end

--- A round floor with bumps in its normals, which fades out toward its rim.
---@param radius number
---@param color number[]
---@param roughness number
---@return integer mesh
function scene.ground(radius, color, roughness)
  local RINGS = 22
  local SPOKES = 56
  return dps.NewMesh(function()
    for ring = 1, RINGS do
      dps.Layer(ring > 12 and -9 or 0) -- the rim is translucent, and lies under all else
      dps.Begin(dps.TRIANGLE_STRIP)
      for spoke = 0, SPOKES do
        for edge = ring - 1, ring do
          local share = (edge / RINGS) ^ 1.5
          local angle = spoke % SPOKES / SPOKES * 2 * math.pi
          local x = share * math.cos(angle)
          local z = share * math.sin(angle)
          local shade = 1 + 0.5 * roughness * k.noise(9 * x, 0, 9 * z)
          dps.Color4f(color[1] * shade, color[2] * shade, color[3] * shade, k.smoothstep(1, 0.41, share) ^ 3)
          dps.Normal3f(roughness * k.noise(14 * x, 5, 14 * z), 1, roughness * k.noise(14 * x, 9, 14 * z))
          dps.Vertex3f(radius * x, 0, radius * z)
        end
      end
      dps.End()
    end
  end)
end

--- Opaque land, which takes shadows and decals. Its cells grow outward, so it reaches far into a fog.
---@param reach number
---@param height fun(x: number, z: number): number
---@param color fun(x: number, y: number, z: number): number, number, number
---@return integer mesh
function scene.land(reach, height, color)
  local CELLS = 40
  local function corner(column, row)
    local x = reach * column / CELLS * (0.06 + 0.94 * (column / CELLS) ^ 4)
    local z = reach * row / CELLS * (0.06 + 0.94 * (row / CELLS) ^ 4)
    local y = height(x, z)
    dps.Color3f(color(x, y, z))
    dps.Normal3f(y - height(x + 0.1, z), 0.1, y - height(x, z + 0.1))
    dps.Vertex3f(x, y, z)
  end
  return dps.NewMesh(function()
    for row = -CELLS, CELLS - 1 do
      dps.Begin(dps.TRIANGLE_STRIP)
      for column = -CELLS, CELLS do
        corner(column, row)
        corner(column, row + 1)
      end
      dps.End()
    end
  end)
end

--- The height of a plain that rises to hills far away.
---@param x number
---@param z number
---@return number
function scene.plain(x, z)
  local hills = 22 * k.smoothstep(30, 140, math.sqrt(x * x + z * z)) * (0.5 + k.noise(x / 45, 2.5, z / 45))
  return 0.4 * k.noise(x / 5, 0.5, z / 5) + hills
end

--- A shader that gives a solid the grain of soil or stone, whichever way it faces.
---@param scale number about how wide its blotches are
---@param contrast number
---@return integer shader
function scene.grain(scale, contrast)
  return dps.NewShader(function(s)
    local place = s.position / scale
    local coarse = k.noise(place.x, place.y, place.z)
    local middle = k.noise(4.3 * place.x, 4.3 * place.y, 4.3 * place.z)
    local fine = k.noise(17 * place.x, 17 * place.y, 17 * place.z)
    local shade = 1 + contrast * (coarse + 0.8 * middle + 0.6 * fine)
    return s.r * shade, s.g * shade, s.b * shade, s.a
  end)
end

--- A shader for `dps.CLOUD`. Noise gives each puff hot veins, and eats it away as it cools.
---@return integer shader
function scene.fireball()
  local heat_colors = {
    { 0, "#241c1a" },
    { 0.1, "#58200c" },
    { 0.25, "#e06010" },
    { 0.5, { 1.7, 1.2, 0.2 } },
    { 1, { 5, 4.4, 1.6 } },
  }
  return dps.NewShader(function(s)
    local veins = k.sample(dps.NOISE, 0.45 * s.u + k.seeded(1), 0.45 * s.v + k.seeded(2) - 0.25 * s.age)
    local body = s.texel[4] * (0.45 + 0.75 * veins)
    local heat = body * s.texel[1] ^ 2 * 1.9 * (1 - s.life) ^ 1.5
    local r, g, b = k.curve(heat_colors, heat)
    return r, g, b, k.smoothstep(0, 0.4, body - 1.2 * s.life ^ 3)
  end)
end

--- Draws a box.
---@param center number[]
---@param size number[]
function scene.box(center, size)
  dps.PushMatrix()
  dps.Translatef(table.unpack(center))
  dps.Scalef(table.unpack(size))
  dps.SolidCube(1)
  dps.PopMatrix()
end

--- Draws stones of all sizes, most of them small, between two distances from the origin.
---@param count integer
---@param inner number
---@param outer number
---@param size number the radius of the largest
---@param height fun(x: number, z: number): number
function scene.rubble(count, inner, outer, size, height)
  for seed = 1, count do
    local angle = 2.4 * seed
    local distance = k.mix(inner, outer, 0.618 * seed ^ 1.3 % 1)
    local radius = size * (0.15 + 0.85 * (seed / count) ^ 5)
    local x = distance * math.cos(angle)
    local z = distance * math.sin(angle)
    dps.PushMatrix()
    dps.Translatef(x, height(x, z) + 0.2 * radius, z)
    dps.Scalef(radius, 0.7 * radius, radius)
    scene.stone(seed, 3)
    dps.PopMatrix()
  end
end

--- Draws a rough stone with flat faces, about a unit in radius.
---@param seed number
---@param rows integer
function scene.stone(seed, rows)
  local function corner(row, column)
    local polar = math.pi * row / rows
    local angle = (column % (2 * rows) + row / 2) * math.pi / rows
    local way = k.vec(math.sin(polar) * math.cos(angle), math.cos(polar), math.sin(polar) * math.sin(angle))
    return way * (1 + 0.25 * k.noise(1.6 * way.x + 7 * seed, 1.6 * way.y, 1.6 * way.z))
  end
  local function face(a, b, c)
    dps.Normal3f(table.unpack(k.cross(b - a, c - a)))
    for _, point in ipairs({ a, b, c }) do
      dps.Vertex3f(table.unpack(point))
    end
  end
  dps.Begin(dps.TRIANGLES)
  for row = 0, rows - 1 do
    for column = 0, 2 * rows - 1 do
      face(corner(row, column), corner(row, column + 1), corner(row + 1, column))
      face(corner(row, column + 1), corner(row + 1, column + 1), corner(row + 1, column))
    end
  end
  dps.End()
end

return scene
