---@meta dps
-- The dps module, for editors. Written by dps-run from its own declarations.

---@class dps
dps = {}

dps.TRUE = true
dps.FALSE = false
dps.EPSILON = 0.001
dps.kernel = {}

---@alias dps.Action "COLLIDE"|"AVOID"|"SOURCE"|"KILL"
---@type dps.Action
dps.COLLIDE = "COLLIDE"
---@type dps.Action
dps.AVOID = "AVOID"
---@type dps.Action
dps.SOURCE = "SOURCE"
---@type dps.Action
dps.KILL = "KILL"

---@alias dps.Distribution "NORMAL"|"UNIFORM"
---@type dps.Distribution
dps.NORMAL = "NORMAL"
---@type dps.Distribution
dps.UNIFORM = "UNIFORM"

---@alias dps.BuiltInTexture "GLOW"|"DISC"|"SQUARE"|"STAR"|"SMOKE"|"NOISE"|"RING"|"RAY"|"FLAME"|"CLOUD"
---@type dps.BuiltInTexture
dps.GLOW = "GLOW"
---@type dps.BuiltInTexture
dps.DISC = "DISC"
---@type dps.BuiltInTexture
dps.SQUARE = "SQUARE"
---@type dps.BuiltInTexture
dps.STAR = "STAR"
---@type dps.BuiltInTexture
dps.SMOKE = "SMOKE"
---@type dps.BuiltInTexture
dps.NOISE = "NOISE"
---@type dps.BuiltInTexture
dps.RING = "RING"
---@type dps.BuiltInTexture
dps.RAY = "RAY"
---@type dps.BuiltInTexture
dps.FLAME = "FLAME"
---@type dps.BuiltInTexture
dps.CLOUD = "CLOUD"

---@alias dps.Blend "ALPHA"|"ADDITIVE"|"PREMULTIPLIED"|"MULTIPLY"|"SUBTRACT"
---@type dps.Blend
dps.ALPHA = "ALPHA"
---@type dps.Blend
dps.ADDITIVE = "ADDITIVE"
---@type dps.Blend
dps.PREMULTIPLIED = "PREMULTIPLIED"
---@type dps.Blend
dps.MULTIPLY = "MULTIPLY"
---@type dps.Blend
dps.SUBTRACT = "SUBTRACT"

---@alias dps.Sprite "BILLBOARD"|"POINT"|"STREAK"|"FLAT"|"UPRIGHT"|"FREE"|"RIBBON"
---@type dps.Sprite
dps.BILLBOARD = "BILLBOARD"
---@type dps.Sprite
dps.POINT = "POINT"
---@type dps.Sprite
dps.STREAK = "STREAK"
---@type dps.Sprite
dps.FLAT = "FLAT"
---@type dps.Sprite
dps.UPRIGHT = "UPRIGHT"
---@type dps.Sprite
dps.FREE = "FREE"
---@type dps.Sprite
dps.RIBBON = "RIBBON"

---@alias dps.Primitive "POINTS"|"LINES"|"LINE_STRIP"|"TRIANGLES"|"TRIANGLE_STRIP"|"TRIANGLE_FAN"|"QUADS"
---@type dps.Primitive
dps.POINTS = "POINTS"
---@type dps.Primitive
dps.LINES = "LINES"
---@type dps.Primitive
dps.LINE_STRIP = "LINE_STRIP"
---@type dps.Primitive
dps.TRIANGLES = "TRIANGLES"
---@type dps.Primitive
dps.TRIANGLE_STRIP = "TRIANGLE_STRIP"
---@type dps.Primitive
dps.TRIANGLE_FAN = "TRIANGLE_FAN"
---@type dps.Primitive
dps.QUADS = "QUADS"

---@alias dps.DrawOrder "LIGHT_LAST"|"BY_DEPTH"|"AS_CALLED"
---@type dps.DrawOrder
dps.LIGHT_LAST = "LIGHT_LAST"
---@type dps.DrawOrder
dps.BY_DEPTH = "BY_DEPTH"
---@type dps.DrawOrder
dps.AS_CALLED = "AS_CALLED"

---@alias dps.ToneMap "FILMIC"
---@type dps.ToneMap
dps.FILMIC = "FILMIC"

---@alias dps.Space "WORLD"|"LOCAL"
---@type dps.Space
dps.WORLD = "WORLD"
---@type dps.Space
dps.LOCAL = "LOCAL"

--- Adds a handler. Handlers run in the order added.
---
--- | Event | Arguments | When |
--- | --- | --- | --- |
--- | `"update"` | `dt` | Once a tick. |
--- | `"draw"` | | Once a frame. It has its own random numbers and a copy of the particle state, and may not change the simulation. |
--- | `"loaded"` | | After the script and all mods have run. |
--- | `"start"` | | Once for each instance, after `"loaded"`; also in an effect that is run alone. |
--- | `"key"` | `name, pressed` | Names are lower case: `"e"`, `"space"`, `"left"`. |
--- | `"mouse"` | `button, pressed, x, y` | `"left"`, `"right"` or `"middle"`; x and y run from 0 to 1, from the top left. |
--- | `"mousemove"` | `x, y` | |
--- | `"param"` | `name, value` | A parameter changed. A script with no such handler is run afresh. |
--- | a name with a colon | those of `Emit` | An event of the script's own, or from a game. |
--- ```lua
--- dps.On("update", function() dps.IterateParticles(ps, fs, os) end)
--- ```
---@param event string
---@param fn function
---@return integer handler
function dps.On(event, fn) end

--- Calls the handlers of an event whose name has a colon. A game that embeds the effect hears it too.
--- ```lua
--- dps.On("show:finale", function(count) dps.Burst(source, ps, count) end)
--- dps.Emit("show:finale", 500)
--- ```
---@param name string
---@param ... any
function dps.Emit(name, ...) end

--- Effect time: 0 at the top level, and n/60 during the n-th tick. In `"draw"` it may lie between two ticks.
--- ```lua
--- dps.On("update", function() dps.MoveTo(source, math.sin(dps.GetTime()), 0, 0) end)
--- ```
---@return number seconds
function dps.GetTime() end

--- Calls `fn` once, before the `"update"` of the tick in which `s` seconds have passed, and never in this tick.
--- ```lua
--- dps.After(0.2, function() dps.Burst(source, ps, 50) end)
--- ```
---@param s number
---@param fn function
---@return integer timer
function dps.After(s, fn) end

--- Calls `fn` every `s` seconds, at most once a tick, until the timer is removed.
--- ```lua
--- dps.Every(0.25, function() dps.Burst(source, ps, 50) end)
--- ```
---@param s number
---@param fn function
---@return integer timer
function dps.Every(s, fn) end

--- Runs `fn` at once, as a coroutine that `Wait` suspends. `Remove` ends it.
--- ```lua
--- dps.Start(function()
---   for count = 10, 30, 10 do
---     dps.Burst(source, ps, count)
---     dps.Wait(0.1)
---   end
--- end)
--- ```
---@param fn function
---@return integer task
function dps.Start(fn) end

--- Suspends the function that `Start` is running, as a timer would. Waits of a tick or more add up with no drift. No set may be open.
--- ```lua
--- dps.Start(function()
---   dps.Wait(0.1)
---   dps.Set(source, { enabled = false })
--- end)
--- ```
---@param s number
function dps.Wait(s) end

--- A number, boolean, string or colour that `--set name=value` or the panel can override. `options` may have `min`, `max` and `choices`. Its `kind` may be `"curve"`, `"gradient"` or `"vector"`, for a table that the panel edits as such, and that `--set` takes as it is written in Lua. A default written as an integer gets a slider of whole numbers. Declare parameters at the top level.
--- ```lua
--- local rate = dps.Param("rate", 200, { min = 0, max = 5000 })
--- dps.Set(source, { rate = rate })
--- dps.SizeOverLife(dps.Param("size", { 1, 0 }, { kind = "curve" }))
--- ```
---@param name string
---@param default any
---@param options? table
---@return any value
function dps.Param(name, default, options) end

--- The effect's length. The window loops it, and an export ends there.
--- ```lua
--- dps.Duration(4)
--- ```
---@param s number
function dps.Duration(s) end

--- Sets `Duration`, rounded to whole ticks, and has the effect repeat with that period once its first particles are gone. The sources' clocks, all random numbers and `NewTurbulence` repeat. A source's births in a period are rounded to the nearest whole number, and at least 1. `GetTime` and timers go on, so give what you drive with them the same period. The window plays on without a restart, an instance is not stopped, and `export --loop` needs no fade.
--- ```lua
--- dps.Loop(2)
--- ```
---@param s number
function dps.Loop(s) end

--- The time, up to an hour, that is simulated before the first frame. `sim` draws no frame, and ignores it.
--- ```lua
--- dps.Prewarm(0.5)
--- ```
---@param s number
function dps.Prewarm(s) end

--- A table of plain data that survives reloads and restarts. The script and each mod have their own.
--- ```lua
--- local kept = dps.Persist()
--- kept.loads = (kept.loads or 0) + 1
--- ```
---@return table kept
function dps.Persist() end

--- The ray in the world under a mouse position: its origin and its unit direction.
--- ```lua
--- local x, y, z, dx, dy, dz = dps.Pick(0.5, 0.5)
--- dps.MoveTo(source, x + 10 * dx, y + 10 * dy, z + 10 * dz)
--- ```
---@param x number
---@param y number
---@return number x
---@return number y
---@return number z
---@return number dx
---@return number dy
---@return number dz
function dps.Pick(x, y) end

--- Runs the script afresh when the running handler returns.
--- ```lua
--- dps.On("key", function(key, pressed)
---   if key == "r" and pressed then dps.Restart() end
--- end)
--- ```
function dps.Restart() end

--- Ends the program, with status 0 or `code`, when the running handler returns.
--- ```lua
--- dps.After(10, dps.Quit)
--- ```
---@param code? integer
function dps.Quit(code) end

--- Makes `n` empty sets, or one, and returns their handles, which are consecutive.
--- ```lua
--- local sparks = dps.GenParticleSystem()
--- dps.NewParticleSystem(sparks)
--- dps.NewParticles(100)
--- dps.EndParticleSystem()
--- ```
---@param n? integer
---@return integer ...
function dps.GenParticleSystem(n) end

--- Opens the set for adding; what it holds stays. It must be closed before the handler or the top level returns.
--- ```lua
--- local sparks = dps.GenParticleSystem()
--- dps.NewParticleSystem(sparks)
--- dps.NewParticles(100)
--- dps.EndParticleSystem()
--- ```
---@param ps integer
function dps.NewParticleSystem(ps) end

--- Closes the open set of this kind.
--- ```lua
--- local sparks = dps.GenParticleSystem()
--- dps.NewParticleSystem(sparks)
--- dps.NewParticles(100)
--- dps.EndParticleSystem()
--- ```
function dps.EndParticleSystem() end

--- Makes `n` empty sets, or one, and returns their handles, which are consecutive.
--- ```lua
--- local air = dps.GenForceSet()
--- dps.NewForceSet(air)
--- dps.NewDamping(0.5)
--- dps.EndForceSet()
--- ```
---@param n? integer
---@return integer ...
function dps.GenForceSet(n) end

--- Opens the set for adding; what it holds stays. It must be closed before the handler or the top level returns.
--- ```lua
--- local air = dps.GenForceSet()
--- dps.NewForceSet(air)
--- dps.NewDamping(0.5)
--- dps.EndForceSet()
--- ```
---@param fs integer
function dps.NewForceSet(fs) end

--- Closes the open set of this kind.
--- ```lua
--- local air = dps.GenForceSet()
--- dps.NewForceSet(air)
--- dps.NewDamping(0.5)
--- dps.EndForceSet()
--- ```
function dps.EndForceSet() end

--- Makes `n` empty sets, or one, and returns their handles, which are consecutive.
--- ```lua
--- local room = dps.GenObjectSet()
--- dps.NewObjectSet(room)
--- dps.NewPlane(0, -1, 0, 0, 1, 0, dps.KILL)
--- dps.EndObjectSet()
--- ```
---@param n? integer
---@return integer ...
function dps.GenObjectSet(n) end

--- Opens the set for adding; what it holds stays. It must be closed before the handler or the top level returns.
--- ```lua
--- local room = dps.GenObjectSet()
--- dps.NewObjectSet(room)
--- dps.NewPlane(0, -1, 0, 0, 1, 0, dps.KILL)
--- dps.EndObjectSet()
--- ```
---@param os integer
function dps.NewObjectSet(os) end

--- Closes the open set of this kind.
--- ```lua
--- local room = dps.GenObjectSet()
--- dps.NewObjectSet(room)
--- dps.NewPlane(0, -1, 0, 0, 1, 0, dps.KILL)
--- dps.EndObjectSet()
--- ```
function dps.EndObjectSet() end

--- The time that one iteration covers; 1/60 unless set. With 0 an iteration does nothing. The script and each mod have their own.
--- ```lua
--- dps.TimeIncrementf(1 / 240) -- slow motion
--- ```
---@param dt number
function dps.TimeIncrementf(dt) end

--- One iteration of a system, and then its callbacks. Not allowed in a die, collide or mesh callback.
--- ```lua
--- dps.IterateParticles(ps, fs, os)
--- ```
---@param ps integer
---@param fs? integer
---@param os? integer
function dps.IterateParticles(ps, fs, os) end

--- Draws a system, moved by the current matrix. Only in `"draw"`.
--- ```lua
--- dps.On("draw", function() dps.DrawParticleSystem(ps) end)
--- ```
---@param ps integer
function dps.DrawParticleSystem(ps) end

--- The engine iterates these sets after each tick's `"update"` handlers, and draws the system after the `"draw"` handlers, in the order of these calls. It ends when it or its system is removed.
--- ```lua
--- dps.Play(ps, fs, os)
--- ```
---@param ps integer
---@param fs? integer
---@param os? integer
---@return integer play
function dps.Play(ps, fs, os) end

--- A system's capacity; 1,000,000 unless set. Births in a full system are dropped and counted, with a warning if it was not set.
--- ```lua
--- dps.MaxParticles(ps, 5000)
--- ```
---@param ps integer
---@param n integer
function dps.MaxParticles(ps, n) end

--- The number of members. A particle whose die callback is due is no longer one.
--- ```lua
--- assert(dps.Count(ps) == 1)
--- ```
---@param set integer
---@return integer count
function dps.Count(set) end

--- Iterates over the members, oldest first. It is safe while they come and go, and does not visit newcomers.
--- ```lua
--- for particle in dps.Each(ps) do dps.Kill(particle) end
--- ```
---@param set integer
---@return fun():integer iterator
function dps.Each(set) end

--- Empties a set, with no callbacks.
--- ```lua
--- dps.Clear(ps)
--- ```
---@param set integer
function dps.Clear(set) end

--- Whether a handle names something that still exists.
--- ```lua
--- if dps.IsAlive(p) then dps.Kill(p) end
--- ```
---@param h integer|nil
---@return boolean alive
function dps.IsAlive(h) end

--- The named properties of a particle, force or object. A particle has `position`, `velocity`, `color`, `age`, `lifetime`, `mass`, `size`, `rotation`, `spin`, `user`, `scale`, `orientation`, `tumble`, `frame` and the script's own attributes. A force or object has its parameters, and `enabled`. A `lifetime` or `max_radius` that was not given is nil.
--- ```lua
--- assert(dps.Get(source).rate == 100)
--- ```
---@param h integer
---@return table properties
function dps.Get(h) end

--- Changes named properties, all or none. A vector is `{x, y, z}` and a colour `{r, g, b [, a]}`. `false` lifts the limit of a `lifetime` or `max_radius`.
--- ```lua
--- dps.Set(p, { velocity = { 0, 5, 0 }, color = { 1, 0.5, 0 } })
--- ```
---@param h integer
---@param changes table
function dps.Set(h, changes) end

--- A particle's position, with no table.
--- ```lua
--- local x, y, z = dps.GetPosition(p)
--- dps.Position3f(x, y + 1, z)
--- ```
---@param p integer
---@return number x
---@return number y
---@return number z
function dps.GetPosition(p) end

--- A particle's velocity, with no table.
--- ```lua
--- dps.Velocity3f(dps.GetVelocity(p))
--- ```
---@param p integer
---@return number x
---@return number y
---@return number z
function dps.GetVelocity(p) end

--- A particle's colour, before any curve.
--- ```lua
--- dps.Color4f(dps.GetColor(p))
--- ```
---@param p integer
---@return number r
---@return number g
---@return number b
---@return number a
function dps.GetColor(p) end

--- Removes whatever has a handle, at once and with no callback.
--- ```lua
--- dps.Remove(source)
--- ```
---@param h integer
function dps.Remove(h) end

--- The particle dies in its system's next iteration, die callback included.
--- ```lua
--- dps.Kill(p)
--- ```
---@param p integer
function dps.Kill(p) end

--- The colour; white unless set. It also colours the geometry that follows.
--- ```lua
--- dps.Color4f(1, 0.5, 0.1, 0.8)
--- ```
---@param r number
---@param g number
---@param b number
---@param a number
---@overload fun(color: string)
function dps.Color4f(r, g, b, a) end

--- The colour, with alpha 1.
--- ```lua
--- dps.Color3f(0.4, 0.6, 1)
--- ```
---@param r number
---@param g number
---@param b number
---@overload fun(color: string)
function dps.Color3f(r, g, b) end

--- The deviation of each channel. No result is below 0, and no alpha above 1.
--- ```lua
--- dps.RGBADev(0.1, 0.1, 0, 0)
--- ```
---@param r number
---@param g number
---@param b number
---@param a number
function dps.RGBADev(r, g, b, a) end

--- The deviation of one factor, about 1, on red, green and blue together.
--- ```lua
--- dps.BrightnessDev(0.2)
--- ```
---@param dev number
function dps.BrightnessDev(dev) end

--- The position. Sources do not use it.
--- ```lua
--- dps.Position3f(0, 2, 0)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Position3f(x, y, z) end

--- The velocity. A source adds its own to it.
--- ```lua
--- dps.Velocity3f(0, 5, 0)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Velocity3f(x, y, z) end

--- A second name of `Velocity3f`.
--- ```lua
--- dps.Velocity(1, 0, 0)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Velocity(x, y, z) end

--- The position's deviation on each axis.
--- ```lua
--- dps.PositionDev(1, 0, 1)
--- ```
---@param x number
---@param y number
---@param z number
function dps.PositionDev(x, y, z) end

--- The velocity's deviation on each axis.
--- ```lua
--- dps.VelocityDev(2, 2, 2)
--- ```
---@param x number
---@param y number
---@param z number
function dps.VelocityDev(x, y, z) end

--- The particle's own constant acceleration.
--- ```lua
--- dps.Acceleration3f(0, -1, 0)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Acceleration3f(x, y, z) end

--- The age at birth; 0 unless set.
--- ```lua
--- dps.Agef(1, 0.5)
--- ```
---@param age number
---@param dev? number
function dps.Agef(age, dev) end

--- The mass; 1 unless set. It is above 0, also after deviation.
--- ```lua
--- dps.Massf(2, 0.5)
--- ```
---@param mass number
---@param dev? number
function dps.Massf(mass, dev) end

--- The lifetime; nil, the default, is for ever. A drawn lifetime is above 0.
--- ```lua
--- dps.Lifetimef(3, 0.5)
--- ```
---@param s number|nil
---@param dev? number
function dps.Lifetimef(s, dev) end

--- The full width in world units; 0.1 unless set. It scales a `Mesh`, but not what a `MeshFunc` draws.
--- ```lua
--- dps.Sizef(0.3, 0.1)
--- ```
---@param size number
---@param dev? number
function dps.Sizef(size, dev) end

--- The rotation, anticlockwise. A mesh turns about its Z axis.
--- ```lua
--- dps.Rotationf(0, 180)
--- ```
---@param deg number
---@param dev? number
function dps.Rotationf(deg, dev) end

--- How fast the rotation changes.
--- ```lua
--- dps.Spinf(0, 90)
--- ```
---@param deg_per_s number
---@param dev? number
function dps.Spinf(deg_per_s, dev) end

--- The script's own number, wide enough for a handle.
--- ```lua
--- dps.Userf(source)
--- ```
---@param n number
function dps.Userf(n) end

--- Multiplies the size along the particle's own axes. A negative factor mirrors it.
--- ```lua
--- dps.Scale3f(3, 0.5, 1)
--- ```
---@param x number
---@param y number
---@param z number
function dps.Scale3f(x, y, z) end

--- Turns about Z, then X, then Y, in degrees. Z is what `Rotationf` sets. Meshes and `dps.FREE` sprites take all three.
--- ```lua
--- dps.Rotation3f(90, 0, 0,  0, 180, 0)
--- ```
---@param x number
---@param y number
---@param z number
---@param dev_x? number
---@param dev_y? number
---@param dev_z? number
function dps.Rotation3f(x, y, z, dev_x, dev_y, dev_z) end

--- How fast those three change. Z is what `Spinf` sets.
--- ```lua
--- dps.Spin3f(0, 0, 0,  200, 200, 60)
--- ```
---@param x number
---@param y number
---@param z number
---@param dev_x? number
---@param dev_y? number
---@param dev_z? number
function dps.Spin3f(x, y, z, dev_x, dev_y, dev_z) end

--- Is added to the flipbook's cell, and wrapped. It is rounded down unless the texture has `blend_frames`.
--- ```lua
--- dps.Framef(0, 8)
--- ```
---@param n number
---@param dev? number
function dps.Framef(n, dev) end

--- Each particle's colour is multiplied by one of these, picked evenly at its birth. nil is none.
--- ```lua
--- dps.Palette({ "#ffd166", { 0.9, 0.3, 0.4 } })
--- ```
---@param colors table|nil
function dps.Palette(colors) end

--- A number of the script's own, which is 0 for particles that were not given it. From this call on, `Get`, `Set`, kernels and dumps know it by that name. The script may have 32 names, and its mods 32 more.
--- ```lua
--- dps.Attribute("heat", 1, 0.2)
--- ```
---@param name string
---@param value number
---@param dev? number
function dps.Attribute(name, value, dev) end

--- A [kernel](#kernels) that runs once for each newborn, after the state and its source have set it and before it first moves. `Set` changes its uniforms for every source that has it. nil is none.
--- ```lua
--- dps.BirthKernel(function(particle, _, u)
---   particle.x = particle.x + particle.index * u.gap
--- end, { gap = 0.5 })
--- ```
---@param fn function|nil
---@param uniforms? table
---@return integer kernel
function dps.BirthKernel(fn, uniforms) end

--- For deviations set from now on: `dps.NORMAL` (the default) reads one as a standard deviation, and `dps.UNIFORM` as half the width.
--- ```lua
--- dps.Distribution(dps.UNIFORM)
--- dps.PositionDev(5, 0, 5)
--- ```
---@param d dps.Distribution
function dps.Distribution(d) end

--- `fn(particle, ps, fs, os)` runs once when the particle dies, and can still read it. A callback starts with no set open and the default state, positioned at its particle. It may do anything but iterate.
--- ```lua
--- dps.DieFunc(function(_, system)
---   dps.NewParticleSystem(system)
---   dps.NewParticles(20)
---   dps.EndParticleSystem()
--- end)
--- ```
---@param fn function|nil
function dps.DieFunc(fn) end

--- `fn(particle, ps, fs, os)` runs once for each impact on a collider. Resting and sliding are not impacts.
--- ```lua
--- dps.CollideFunc(function(particle) dps.Set(particle, { color = { 1, 0, 0 } }) end)
--- ```
---@param fn function|nil
function dps.CollideFunc(fn) end

--- Each such particle carries a copy of that source along its path, natively. Births go to `ps`, or to its own system, during the carrier's iteration and among its objects.
--- ```lua
--- dps.Emitter(source, ps)
--- ```
---@param source integer|nil
---@param ps? integer
function dps.Emitter(source, ps) end

--- Resets the particle state and the look.
--- ```lua
--- dps.LoadDefaults()
--- ```
function dps.LoadDefaults() end

--- Saves the particle state and the look.
--- ```lua
--- dps.PushState()
--- dps.Sizef(2)
--- dps.PopState()
--- ```
function dps.PushState() end

--- Restores what was last saved.
--- ```lua
--- dps.PushState()
--- dps.Sizef(2)
--- dps.PopState()
--- ```
function dps.PopState() end

--- Sets the state to a particle's present attributes and look, with age 0 and no deviations, callbacks or emitter.
--- ```lua
--- dps.LoadParticle(p)
--- ```
---@param p integer
function dps.LoadParticle(p) end

--- Adds a particle to the open system. Returns its handle, or nil when the system is full.
--- ```lua
--- dps.NewParticleSystem(ps)
--- dps.Kill(dps.NewParticle())
--- dps.EndParticleSystem()
--- ```
---@return integer particle
function dps.NewParticle() end

--- Adds `n` particles to the open system at native speed, and returns how many fitted.
--- ```lua
--- dps.NewParticleSystem(ps)
--- assert(dps.NewParticles(1000) == 1000)
--- dps.EndParticleSystem()
--- ```
---@param n integer
---@return integer added
function dps.NewParticles(n) end

--- A constant acceleration.
--- ```lua
--- dps.NewGravity(0, -9.8, 0)
--- ```
---@param acceleration_x number
---@param acceleration_y number
---@param acceleration_z number
---@return integer force
function dps.NewGravity(acceleration_x, acceleration_y, acceleration_z) end

--- Velocity relaxes to the wind's, at rate `drag / mass`.
--- ```lua
--- dps.NewWind(3, 0, 0, 0.5)
--- ```
---@param velocity_x number
---@param velocity_y number
---@param velocity_z number
---@param drag number
---@return integer force
function dps.NewWind(velocity_x, velocity_y, velocity_z, drag) end

--- Velocity relaxes to zero.
--- ```lua
--- dps.NewDamping(0.8)
--- ```
---@param rate number
---@return integer force
function dps.NewDamping(rate) end

--- Colour relaxes to the target.
--- ```lua
--- dps.NewTargetColor(1, 0.2, 0, 0, 1.5)
--- ```
---@param color_r number
---@param color_g number
---@param color_b number
---@param color_a number
---@param rate number
---@return integer force
function dps.NewTargetColor(color_r, color_g, color_b, color_a, rate) end

--- Velocity relaxes to the target, whatever the mass.
--- ```lua
--- dps.NewTargetVelocity(0, 2, 0, 1)
--- ```
---@param velocity_x number
---@param velocity_y number
---@param velocity_z number
---@param rate number
---@return integer force
function dps.NewTargetVelocity(velocity_x, velocity_y, velocity_z, rate) end

--- Size relaxes to the target.
--- ```lua
--- dps.NewTargetSize(2, 0.5)
--- ```
---@param size number
---@param rate number
---@return integer force
function dps.NewTargetSize(size, rate) end

--- Acceleration `pull(magnitude)` round the axis, by the right-hand rule; r is the distance from the axis.
--- ```lua
--- dps.NewVortex(0, 0, 0, 0, 1, 0, 8, 0.5)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param axis_x number
---@param axis_y number
---@param axis_z number
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewVortex(center_x, center_y, center_z, axis_x, axis_y, axis_z, magnitude, epsilon, max_radius) end

--- A funnel of wind, `radius` wide at the top, that draws particles in, spins them at `swirl` and lifts them at `lift`. Velocity relaxes to the wind's at `drag / mass`.
--- ```lua
--- dps.NewTornado(0, 0, 0, 0, 10, 0, 3, 8, 4, 2)
--- ```
---@param base_x number
---@param base_y number
---@param base_z number
---@param top_x number
---@param top_y number
---@param top_z number
---@param radius number
---@param swirl number
---@param lift number
---@param drag number
---@return integer force
function dps.NewTornado(base_x, base_y, base_z, top_x, top_y, top_z, radius, swirl, lift, drag) end

--- A shell, `width` thick, leaves the centre at `speed`. A particle gains the outward velocity `pull(magnitude) / mass` as the shell passes it. `epsilon` is 1 unless given. The force removes itself once the shell is past `max_radius`, or else past where the pull is 0.01.
--- ```lua
--- dps.NewExplosion(0, 0, 0, 20, 10, 0.5)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param speed number
---@param magnitude number
---@param width number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewExplosion(center_x, center_y, center_z, speed, magnitude, width, epsilon, max_radius) end

--- Acceleration `pull(magnitude)` toward a point; negative repels.
--- ```lua
--- dps.NewOrbitPoint(0, 0, 0, 30, 0.2)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewOrbitPoint(center_x, center_y, center_z, magnitude, epsilon, max_radius) end

--- Acceleration `pull(magnitude)` toward a line; negative repels.
--- ```lua
--- dps.NewOrbitLine(0, 0, 0, 0, 1, 0, 10, 0.2)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param axis_x number
---@param axis_y number
---@param axis_z number
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewOrbitLine(center_x, center_y, center_z, axis_x, axis_y, axis_z, magnitude, epsilon, max_radius) end

--- That acceleration times `pull(1) / mass`.
--- ```lua
--- dps.NewJet(0, 0, 0, 0, 40, 0, 1, 3)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param acceleration_x number
---@param acceleration_y number
---@param acceleration_z number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewJet(center_x, center_y, center_z, acceleration_x, acceleration_y, acceleration_z, epsilon, max_radius) end

--- Constant accelerations, away from the centre and round the axis by the right-hand rule.
--- ```lua
--- dps.NewRadial(0, 0, 0,  0, 0, 1,  -2, 5)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param axis_x number
---@param axis_y number
---@param axis_z number
---@param radial number
---@param tangential number
---@return integer force
function dps.NewRadial(center_x, center_y, center_z, axis_x, axis_y, axis_z, radial, tangential) end

--- Every particle accelerates toward every other by `pull(magnitude × the other's mass)`. It is exact, at a cost that grows with the square of the count, unless `theta` is above 0: 0.7 is within 1%.
--- ```lua
--- dps.Set(dps.NewGravitate(0.01, 0.5), { theta = 0.7 })
--- ```
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewGravitate(magnitude, epsilon, max_radius) end

--- Acceleration `pull(magnitude)` toward the next older particle.
--- ```lua
--- dps.NewFollow(5, 1)
--- ```
---@param magnitude number
---@param epsilon? number
---@param max_radius? number
---@return integer force
function dps.NewFollow(magnitude, epsilon, max_radius) end

--- Velocity relaxes to the mean of the other particles within `radius`.
--- ```lua
--- dps.NewMatchVelocity(2, 1.5)
--- ```
---@param rate number
---@param radius number
---@return integer force
function dps.NewMatchVelocity(rate, radius) end

--- Curl noise, which has no divergence, with a root-mean-square acceleration of `magnitude` and eddies about `scale` wide. The pattern renews itself about `speed` times a second; 0.5 unless given.
--- ```lua
--- dps.NewTurbulence(4, 2)
--- ```
---@param magnitude number
---@param scale number
---@param speed? number
---@return integer force
function dps.NewTurbulence(magnitude, scale, speed) end

--- Velocity gains a normal deviate of `dev·√dt` on each axis.
--- ```lua
--- dps.NewRandomAccel(1, 0, 1)
--- ```
---@param dev_x number
---@param dev_y number
---@param dev_z number
---@return integer force
function dps.NewRandomAccel(dev_x, dev_y, dev_z) end

--- Position gains a normal deviate of `dev·√dt` on each axis, unless a collider is in the way.
--- ```lua
--- dps.NewRandomDisplace(0.2, 0.2, 0.2)
--- ```
---@param dev_x number
---@param dev_y number
---@param dev_z number
---@return integer force
function dps.NewRandomDisplace(dev_x, dev_y, dev_z) end

--- Velocity is drawn anew in each step.
--- ```lua
--- dps.NewRandomVelocity(0, 1, 0, 2, 0, 2)
--- ```
---@param velocity_x number
---@param velocity_y number
---@param velocity_z number
---@param dev_x number
---@param dev_y number
---@param dev_z number
---@return integer force
function dps.NewRandomVelocity(velocity_x, velocity_y, velocity_z, dev_x, dev_y, dev_z) end

--- Clamps the speed; zero stays zero.
--- ```lua
--- dps.NewSpeedLimit(1, 5)
--- ```
---@param min number
---@param max number
---@return integer force
function dps.NewSpeedLimit(min, max) end

--- The speed falls by that much a second, down to 0.
--- ```lua
--- dps.NewFriction(3)
--- ```
---@param deceleration number
---@return integer force
function dps.NewFriction(deceleration) end

--- Brings each particle to rest, after `time`, where the force first found it or where it was born since, and then holds it there.
--- ```lua
--- dps.NewRestore(2)
--- ```
---@param time number
---@return integer force
function dps.NewRestore(time) end

--- Kills what is at least that old at the end of the step.
--- ```lua
--- dps.NewKillOld(5)
--- ```
---@param age number
---@return integer force
function dps.NewKillOld(age) end

--- Kills what is slower than that at the end of the step.
--- ```lua
--- dps.NewKillSlow(0.05)
--- ```
---@param speed number
---@return integer force
function dps.NewKillSlow(speed) end

--- Plain Lua for each particle: `fn(x, y, z, vx, vy, vz, age, user)` returns an acceleration. Nothing of `dps` but `dps.kernel` may be called in it. A kernel is some hundred times faster.
--- ```lua
--- dps.NewForceFunc(function(x, y, z) return -x, -y, -z end)
--- ```
---@param fn function
---@return integer force
function dps.NewForceFunc(fn) end

--- A force written in Lua that runs at native speed. `fn(p, dt, u)` is called once, with symbolic values; see [Kernels](#kernels). The uniforms are numbers, booleans, vectors or colours, which `Set` changes later.
--- ```lua
--- local wave = dps.NewKernel(function(particle, dt, u)
---   particle.vx = particle.vx + dps.kernel.sin(particle.y * u.frequency) * dt
--- end, { frequency = 3 })
--- dps.Set(wave, { frequency = 4 })
--- ```
---@param fn function
---@param uniforms? table
---@return integer force
function dps.NewKernel(fn, uniforms) end

--- A ball, hollow where `inner` is above 0. Births head away from the centre.
--- ```lua
--- dps.NewSphere(0, 0, 0, 0, 1, dps.COLLIDE, 0.1, 0.6, 0)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param inner number
---@param outer number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewSphere(center_x, center_y, center_z, inner, outer, action, var1, var2, var3) end

--- A plane with no end. Births are at `point`, and head along the normal.
--- ```lua
--- dps.NewPlane(0, -5, 0, 0, 1, 0, dps.KILL)
--- ```
---@param point_x number
---@param point_y number
---@param point_z number
---@param normal_x number
---@param normal_y number
---@param normal_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewPlane(point_x, point_y, point_z, normal_x, normal_y, normal_z, action, var1, var2, var3) end

--- Has the corners o, o+u, o+u+v and o+v. Births head along u × v.
--- ```lua
--- dps.NewRectangle(-5, 8, -5, 10, 0, 0, 0, 0, 10, dps.SOURCE, 500, 1, 0)
--- ```
---@param origin_x number
---@param origin_y number
---@param origin_z number
---@param u_x number
---@param u_y number
---@param u_z number
---@param v_x number
---@param v_y number
---@param v_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewRectangle(origin_x, origin_y, origin_z, u_x, u_y, u_z, v_x, v_y, v_z, action, var1, var2, var3) end

--- Births head along (b−a) × (c−a).
--- ```lua
--- dps.NewTriangle(0, 0, 0, 4, 0, 0, 0, 1, 4, dps.COLLIDE, 0, 0.5, 0)
--- ```
---@param a_x number
---@param a_y number
---@param a_z number
---@param b_x number
---@param b_y number
---@param b_z number
---@param c_x number
---@param c_y number
---@param c_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewTriangle(a_x, a_y, a_z, b_x, b_y, b_z, c_x, c_y, c_z, action, var1, var2, var3) end

--- A disc, or a ring where `inner` is above 0. Births head along the normal.
--- ```lua
--- dps.NewDisc(0, 0, 0, 0, 1, 0, 0, 0.2, dps.SOURCE, 2000, 8, 1)
--- ```
---@param center_x number
---@param center_y number
---@param center_z number
---@param normal_x number
---@param normal_y number
---@param normal_z number
---@param inner number
---@param outer number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewDisc(center_x, center_y, center_z, normal_x, normal_y, normal_z, inner, outer, action, var1, var2, var3) end

--- The radii are those at the base; it is hollow and open there where `inner` is above 0. Births head away from the apex, so an upward spray has its base above.
--- ```lua
--- dps.NewCone(0, 1, 0, 0, 0, 0, 0, 0.3, dps.SOURCE, 100, 12, 2)
--- ```
---@param base_x number
---@param base_y number
---@param base_z number
---@param apex_x number
---@param apex_y number
---@param apex_z number
---@param inner number
---@param outer number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewCone(base_x, base_y, base_z, apex_x, apex_y, apex_z, inner, outer, action, var1, var2, var3) end

--- A tube, open at both ends, where `inner` is above 0. Births head from base to top.
--- ```lua
--- dps.NewCylinder(3, 0, 0, 3, 6, 0, 0, 1, dps.AVOID, 20, 0.5, 2)
--- ```
---@param base_x number
---@param base_y number
---@param base_z number
---@param top_x number
---@param top_y number
---@param top_z number
---@param inner number
---@param outer number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewCylinder(base_x, base_y, base_z, top_x, top_y, top_z, inner, outer, action, var1, var2, var3) end

--- An axis-aligned box between any two opposite corners. Births head along +Y.
--- ```lua
--- local room = dps.NewCube(-9, -9, -9, 9, 9, 9, dps.COLLIDE, 0, 1, 0)
--- dps.Set(room, { inverted = true })
--- ```
---@param a_x number
---@param a_y number
---@param a_z number
---@param b_x number
---@param b_y number
---@param b_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewCube(a_x, a_y, a_z, b_x, b_y, b_z, action, var1, var2, var3) end

--- Only a source. Births are even along it, and head away from it.
--- ```lua
--- dps.NewLine(-2, 0, 0,  2, 0, 0,  dps.SOURCE, 300, 0.5, 0)
--- ```
---@param a_x number
---@param a_y number
---@param a_z number
---@param b_x number
---@param b_y number
---@param b_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewLine(a_x, a_y, a_z, b_x, b_y, b_z, action, var1, var2, var3) end

--- A mesh's triangles, as one two-sided surface with no gap at a shared edge. Births are even by area, and head along the normal. Triangles with no area are skipped. The mesh is indexed once, for all the shapes that have it.
--- ```lua
--- local ball = dps.NewMesh(function() dps.SolidSphere(2) end)
--- dps.NewMeshShape(ball, 0, 0, 0, dps.COLLIDE, 0.2, 0.5, 0)
--- ```
---@param mesh integer
---@param position_x number
---@param position_y number
---@param position_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewMeshShape(mesh, position_x, position_y, position_z, action, var1, var2, var3) end

--- Only a source: a rectangle with the texture's bottom left at `origin`. Births are in proportion to its alpha, and their colour is multiplied by its red, green and blue.
--- ```lua
--- dps.NewImageShape(dps.NewText("Hi"), -2, -1, 0,  4, 0, 0,  0, 2, 0,  dps.SOURCE, 5000, 0, 0)
--- ```
---@param texture integer|dps.BuiltInTexture
---@param origin_x number
---@param origin_y number
---@param origin_z number
---@param u_x number
---@param u_y number
---@param u_z number
---@param v_x number
---@param v_y number
---@param v_z number
---@param action dps.Action
---@param var1? number
---@param var2? number
---@param var3? number
---@return integer object
function dps.NewImageShape(texture, origin_x, origin_y, origin_z, u_x, u_y, u_z, v_x, v_y, v_z, action, var1, var2, var3) end

--- Moves a shape so that its first point is there. It travels during the next iteration, so a source leaves an even trail and a collider pushes particles; `jump` skips the travel. A source whose geometry is changed with `Set` travels too.
--- ```lua
--- dps.MoveTo(source, 4, 0, 0)
--- ```
---@param object integer
---@param x number
---@param y number
---@param z number
---@param jump? boolean
function dps.MoveTo(object, x, y, z, jump) end

--- Turns a shape, from how it was made, by those degrees about its first point, in the order of `Rotation3f`. It travels the shorter way there as with `MoveTo`: a source sweeps an even arc, and a collider bats particles. `Get` gives the shape unturned.
--- ```lua
--- dps.TurnTo(source, 0, 45, 0)
--- ```
---@param object integer
---@param x number
---@param y number
---@param z number
---@param jump? boolean
function dps.TurnTo(object, x, y, z, jump) end

--- The first collider on the way, with the point and the normal that faces the ray, or nil.
--- ```lua
--- local _, ground = dps.Raycast(os, 0, 50, 0,  0, -1, 0)
--- dps.Position3f(0, ground or 0, 0)
--- ```
---@param os integer
---@param origin_x number
---@param origin_y number
---@param origin_z number
---@param direction_x number
---@param direction_y number
---@param direction_z number
---@param distance? number
---@return number x
---@return number y
---@return number z
---@return number nx
---@return number ny
---@return number nz
---@return integer object
function dps.Raycast(os, origin_x, origin_y, origin_z, direction_x, direction_y, direction_z, distance) end

--- Gives `n` births now, with the shape's first point at `position` if given. Returns how many fitted.
--- ```lua
--- dps.Burst(source, ps, 200, 0, 5, 0)
--- ```
---@param source integer
---@param ps integer
---@param n integer
---@param position_x? number
---@param position_y? number
---@param position_z? number
---@return integer added
function dps.Burst(source, ps, n, position_x, position_y, position_z) end

--- Sets the state to a source's copy, whole. With `Recapture`, that changes one thing and keeps the rest.
--- ```lua
--- dps.LoadSource(source)
--- dps.Sizef(0.5)
--- dps.Recapture(source)
--- ```
---@param source integer
function dps.LoadSource(source) end

--- Gives a source a copy of the present state.
--- ```lua
--- dps.Color3f(0, 1, 0)
--- dps.Recapture(source)
--- ```
---@param source integer
function dps.Recapture(source) end

--- In a callback that an object caused: the point, the normal that faces the particle, the approach along it, and the object. Otherwise nil.
--- ```lua
--- dps.CollideFunc(function()
---   local x, y, z = dps.GetContact()
---   dps.Burst(source, ps, 5, x, y, z)
--- end)
--- ```
---@return number x
---@return number y
---@return number z
---@return number nx
---@return number ny
---@return number nz
---@return number speed
---@return integer object
function dps.GetContact() end

--- Places the camera.
--- ```lua
--- dps.LookAt(0, 4, 12, 0, 2, 0)
--- ```
---@param eye_x number
---@param eye_y number
---@param eye_z number
---@param target_x number
---@param target_y number
---@param target_z number
---@param up_x? number
---@param up_y? number
---@param up_z? number
function dps.LookAt(eye_x, eye_y, eye_z, target_x, target_y, target_z, up_x, up_y, up_z) end

--- A lens of `fov_y` degrees from top to bottom. The default is 45, from 0.1 to 1,000.
--- ```lua
--- dps.Perspective(60)
--- ```
---@param fov_y number
---@param near? number
---@param far? number
function dps.Perspective(fov_y, near, far) end

--- A lens with no perspective, `height` units from top to bottom.
--- ```lua
--- dps.Ortho(10)
--- ```
---@param height number
function dps.Ortho(height) end

--- A 2D camera that fits that many units into the picture, with the origin at its bottom left. A picture of another shape shows more to the right, or above.
--- ```lua
--- dps.Pixels(1280, 720)
--- ```
---@param width number
---@param height number
function dps.Pixels(width, height) end

--- The picture's size in pixels. Only in `"draw"`.
--- ```lua
--- dps.On("draw", function() dps.Pixels(dps.GetViewport()) end)
--- ```
---@return integer width
---@return integer height
function dps.GetViewport() end

--- The background; black unless set.
--- ```lua
--- dps.ClearColor(0.02, 0.03, 0.08)
--- ```
---@param r number
---@param g number
---@param b number
---@overload fun(color: string)
function dps.ClearColor(r, g, b) end

--- Spreads bright light. `strength` 0, the default, is none; `radius` is 1 unless given.
--- ```lua
--- dps.Bloom(0.8)
--- ```
---@param strength number
---@param radius? number
function dps.Bloom(strength, radius) end

--- `true` eases bright light toward white, in place of clipping each channel. With `dps.FILMIC` it keeps its hue on the way. It is off unless set.
--- ```lua
--- dps.ToneMap(dps.FILMIC)
--- ```
---@param mode boolean|dps.ToneMap
function dps.ToneMap(mode) end

--- Light is added, blended, filtered and bloomed in linear space. Colours are still given as sRGB; one above white is its hue times its brightest channel. The background is then part of the scene, for `Exposure` and `ToneMap`.
--- ```lua
--- dps.Linear(true)
--- ```
---@param on boolean
function dps.Linear(on) end

--- Each stop doubles the light.
--- ```lua
--- dps.Exposure(-0.5)
--- ```
---@param stops number
function dps.Exposure(stops) end

--- Multisampling, as far as the driver allows. 1, the default, is none.
--- ```lua
--- dps.Antialias(4)
--- ```
---@param samples integer
function dps.Antialias(samples) end

--- The order within a layer. `dps.LIGHT_LAST`, the default, draws what is additive last. `dps.BY_DEPTH` sorts all blends together, so that smoke hides fire. `dps.AS_CALLED` keeps the order of the draw calls, and oldest first, as 2D engines do. Opaque solids always come first.
--- ```lua
--- dps.DrawOrder(dps.BY_DEPTH)
--- ```
---@param mode dps.DrawOrder
function dps.DrawOrder(mode) end

--- Light that travels that way. A surface that faces a white sun shows its own colour. The first `Sun`, `Ambient` or light replaces the fixed light over the viewer's shoulder; what is not set is then black.
--- ```lua
--- dps.Sun(1, -2, -1,  1, 0.9, 0.7)
--- ```
---@param direction_x number
---@param direction_y number
---@param direction_z number
---@param color_r number
---@param color_g number
---@param color_b number
function dps.Sun(direction_x, direction_y, direction_z, color_r, color_g, color_b) end

--- Light from all sides.
--- ```lua
--- dps.Ambient(0.1, 0.12, 0.2)
--- ```
---@param color_r number
---@param color_g number
---@param color_b number
function dps.Ambient(color_r, color_g, color_b) end

--- A point light, which fades to nothing at `radius`. `Get`, `Set`, `MoveTo` and `Remove` work on it, in `"draw"` too. `Set` also takes an `intensity`.
--- ```lua
--- local lamp = dps.NewLight(0, 3, 0,  2, 1.5, 1,  8)
--- dps.MoveTo(lamp, 1, 3, 0)
--- ```
---@param position_x number
---@param position_y number
---@param position_z number
---@param color_r number
---@param color_g number
---@param color_b number
---@param radius number
---@return integer light
function dps.NewLight(position_x, position_y, position_z, color_r, color_g, color_b, radius) end

--- Draws the colliders and avoided objects that are not inverted, as lit solids, each in the colour that was current when it was made. Only in `"draw"`.
--- ```lua
--- dps.On("draw", function() dps.DrawObjects(os) end)
--- ```
---@param os integer
function dps.DrawObjects(os) end

--- Multiplies the colour that is drawn by a curve over t = age / lifetime: evenly spaced colours, `{t, colour}` keys, or a function of t that returns `r, g, b [, a]` and is sampled once. nil is none.
--- ```lua
--- dps.ColorOverLife({ { 1, 1, 0.6 }, { 1, 0.3, 0 }, { 0.2, 0, 0, 0 } })
--- ```
---@param c table|function|nil
function dps.ColorOverLife(c) end

--- Multiplies the size that is drawn by a curve: evenly spaced sizes, `{t, size}` keys, or a function of t.
--- ```lua
--- dps.SizeOverLife({ { 0, 0 }, { 0.1, 1 }, { 1, 0 } })
--- ```
---@param c table|function|nil
function dps.SizeOverLife(c) end

--- Multiplies the size along the particle's own axes by a curve of `{x, y, z}`.
--- ```lua
--- dps.ScaleOverLife({ { 1, 0, 1 }, { 0.2, 3, 1 } })
--- ```
---@param c table|function|nil
function dps.ScaleOverLife(c) end

--- The point of a sprite that lies at the particle, in widths and heights from its centre: (0, -0.5) is its foot.
--- ```lua
--- dps.Pivot(0, -0.5)
--- ```
---@param x number
---@param y number
function dps.Pivot(x, y) end

--- A texture's handle, or `dps.GLOW`, `dps.DISC`, `dps.SQUARE`, `dps.STAR`, `dps.SMOKE`, `dps.NOISE` (seamless), `dps.RING`, `dps.RAY`, or the flipbooks `dps.FLAME` and `dps.CLOUD`. With nil, the default, sprites have `dps.GLOW` and solids have none.
--- ```lua
--- dps.Texture(dps.SMOKE)
--- ```
---@param t integer|dps.BuiltInTexture|nil
function dps.Texture(t) end

--- `dps.ALPHA`, the default, is drawn back to front across all systems. `dps.ADDITIVE` adds light, and is drawn last unless `DrawOrder` says otherwise. `dps.PREMULTIPLIED` adds its colour and covers by its alpha. `dps.MULTIPLY` tints what is behind it, and `dps.SUBTRACT` takes light from it.
--- ```lua
--- dps.Blend(dps.ADDITIVE)
--- ```
---@param b dps.Blend
function dps.Blend(b) end

--- `dps.BILLBOARD` (the default), `dps.POINT` (the same, as a quicker OpenGL point while it is small), `dps.FLAT` (lying in the XZ plane of the current matrix), `dps.UPRIGHT` (it turns only about Y), `dps.FREE` (it lies in its own XY plane; see `Rotation3f`), `dps.RIBBON` (one strip through a source's particles in order of birth, as wide as their size, along which a `Texture` runs from the newest; each carrier has its own, and it breaks at a jump), or `dps.STREAK`, which is longer by the way that it goes in `stretch` seconds; 0.05 unless given.
--- ```lua
--- dps.Sprite(dps.STREAK, 0.03)
--- ```
---@param s dps.Sprite
---@param stretch? number
function dps.Sprite(s, stretch) end

--- A ribbon over the last `seconds` of the path, which tapers, and fades out after its particle dies. Its width is the particle's size unless given. It breaks where the particle jumps: at a step longer than its width, and over four times what its speed and its recent steps explain. 0 or nil is none.
---
--- | Option | Meaning |
--- | --- | --- |
--- | `texture` | Runs along it in u, stretched once from the head. |
--- | `tile` | It repeats instead, at that length. |
--- | `width`, `color` | Curves from head to tail, in place of the taper and the fade. |
--- | `head` | `false` hides the sprite. |
--- ```lua
--- dps.Trail(0.5, 0.05)
--- ```
---@param seconds number|nil
---@param width? number
---@param options? table
function dps.Trail(seconds, width, options) end

--- Fades it over that distance where it cuts into solid geometry. The distance scales with the matrix. Geometry that is opaque stays so.
--- ```lua
--- dps.Softness(0.5)
--- ```
---@param distance number
function dps.Softness(distance) end

--- Colours it with a shader from `NewShader` or `LoadShader`; nil is none.
--- ```lua
--- dps.Shader(dps.LoadShader("ring.glsl"))
--- ```
---@param s integer|nil
function dps.Shader(s) end

--- Draws each such particle as that mesh, instanced, scaled by its size and tinted by its colour. nil is none.
--- ```lua
--- dps.Mesh(dps.NewMesh(function() dps.SolidCube(1) end))
--- ```
---@param m integer|nil
function dps.Mesh(m) end

--- `fn(count, particle)` runs each time that the particle is drawn; `count` is how often it has run for it before. It draws at the origin, starting with the particle's colour, and the result is placed at the particle.
--- ```lua
--- dps.MeshFunc(function() dps.SolidCone(0.2, 1) end)
--- ```
---@param fn function|nil
function dps.MeshFunc(fn) end

--- Turns a mesh, built upright along +Y and facing +Z, to face its motion. At rest it keeps its last direction.
--- ```lua
--- dps.MeshRoll(true)
--- ```
---@param on boolean
function dps.MeshRoll(on) end

--- Translucent things in lower layers are drawn first. It is a whole number, and 0 unless set.
--- ```lua
--- dps.Layer(-1)
--- ```
---@param n number
function dps.Layer(n) end

--- The particle lights its surroundings, in its drawn colour times its alpha. 0 or nil is none. The 64 that matter most count in full, and the next 32 fade in as they come to matter.
--- ```lua
--- dps.Light(2, 4)
--- ```
---@param intensity number|nil
---@param radius? number
function dps.Light(intensity, radius) end

--- How far, from 0 to 1, a sprite takes the scene's light as a soft ball would.
--- ```lua
--- dps.Lit(1)
--- ```
---@param amount number
function dps.Lit(amount) end

--- How bright and sharp, from 0 to 1, a solid's highlights are. An object keeps it for `DrawObjects`.
--- ```lua
--- dps.Gloss(0.7)
--- ```
---@param g number
function dps.Gloss(g) end

--- Alpha no longer fades it: it is left only where the texture's red is above 1 − alpha. It is whole at `softness` above that, 0.05 unless given, and has the colour of its edge for as far again. That colour is three numbers, a table or a string. nil is none.
--- ```lua
--- dps.Erode(dps.NOISE, 0.1,  3, 1, 0.2)
--- ```
---@param texture integer|dps.BuiltInTexture|nil
---@param softness? number
---@param edge_color_r? number
---@param edge_color_g? number
---@param edge_color_b? number
function dps.Erode(texture, softness, edge_color_r, edge_color_g, edge_color_b) end

--- The texture slides by so many repeats for each second of age, or for geometry of effect time.
--- ```lua
--- dps.Scroll(0, 0.5)
--- ```
---@param u number
---@param v number
function dps.Scroll(u, v) end

--- It draws no colour, and shifts its own layer and those below, by the slope of its texture's alpha, by up to that share of the picture's height. Its alpha weakens it.
--- ```lua
--- dps.Texture(dps.RING)
--- dps.Distort(0.02)
--- ```
---@param strength number
function dps.Distort(strength) end

--- Reads a PNG, BMP, JPEG or TGA file.
---
--- | Option | Meaning |
--- | --- | --- |
--- | `columns`, `rows` | It is a flipbook, which plays once over a particle's life. |
--- | `fps` | It loops at that rate instead; at 0 it stands still, at the cell that `Framef` picks. |
--- | `blend_frames` | Each cell fades into the next. |
--- | `wrap` | `"repeat"` or `"clamp"`. Unless given, it repeats on a mesh and is clamped elsewhere. |
--- | `filter` | `"linear"`, the default, or `"nearest"`, for pixel art. |
--- ```lua
--- dps.Texture(dps.LoadTexture("puff.png", { columns = 4, rows = 2, fps = 12 }))
--- ```
---@param file string
---@param options? table
---@return integer texture
function dps.LoadTexture(file, options) end

--- Computes a texture. `fn(u, v)` returns `r, g, b [, a]` for each pixel's centre, from (0, 0) at the bottom left to (1, 1). The options are `LoadTexture`'s.
--- ```lua
--- dps.Texture(dps.NewTexture(32, 32, function(u, v) return 1, 1, 1, u * v end))
--- ```
---@param w integer
---@param h integer
---@param fn function
---@param options? table
---@return integer texture
function dps.NewTexture(w, h, fn, options) end

--- A texture of white UTF-8 text on nothing, with its lines centred. `height` is that of the whole, in pixels: 128 unless given. `font` is a TTF or OTF file; the built-in one is DejaVu Sans Bold. Accents, ligatures, joined scripts and right-to-left text are set as the font says. A character that it lacks, or has only in colour, gets a warning.
--- ```lua
--- dps.Texture(dps.NewText("+100", { height = 64 }))
--- ```
---@param text string
---@param options? table
---@return integer texture
function dps.NewText(text, options) end

--- A texture's size in pixels.
--- ```lua
--- local width, height = dps.GetSize(dps.NewText("Hello"))
--- dps.Scale3f(width / height, 1, 1)
--- ```
---@param texture integer|dps.BuiltInTexture
---@return integer width
---@return integer height
function dps.GetSize(texture) end

--- The pixel at a point, from (0, 0) at the bottom left to (1, 1).
--- ```lua
--- dps.Color4f(dps.GetPixel(dps.GLOW, 0.5, 0.7))
--- ```
---@param texture integer|dps.BuiltInTexture
---@param u number
---@param v number
---@return number r
---@return number g
---@return number b
---@return number a
function dps.GetPixel(texture, u, v) end

--- Reads GLSL 3.30 that defines `vec4 shade(Sprite sprite)`, which returns a colour with straight alpha. A `Sprite` has `vec2 uv` (from its bottom left), `vec4 color`, `vec4 texel`, and `float age`, `life` (age / lifetime) and `time`. Without a shader the result is `sprite.color * sprite.texel`. Names that start with `dps_` or `DPS_` are the engine's. It is compiled when it is first drawn. `uniforms` has numbers, booleans, vectors, colours and up to four textures, by name, which `Set` changes later. The file may declare them, and need not.
--- ```lua
--- dps.Shader(dps.LoadShader("ring.glsl"))
--- ```
---@param file string
---@param uniforms? table
---@return integer shader
function dps.LoadShader(file, uniforms) end

--- Records `fn(s, u)` as `NewKernel` does, and compiles it for the GPU. It returns r, g, b and a, which take the place of colour times texture. A pixel that is given NaN is not drawn.
---
--- - `s` has `u v`, the drawn `r g b a`, `age life time`, the pixel's `x y z`, up to four attributes by name, and `texel`: the r, g, b and a of `Texture`, as a list.
--- - All of `dps.kernel` works but `random` and `normal`. `k.sample` takes up to four textures. Up to four `k.seeded` numbers are those that kernels see.
--- - It may have 1,024 operations, of which `k.noise` counts for 32 and `k.curl` for 96.
--- - `Set` changes its uniforms, in `"draw"` too.
--- ```lua
--- dps.Shader(dps.NewShader(function(s, u)
---   local wisp = dps.kernel.sample(dps.NOISE, s.u, s.v - s.time * u.rise)
---   return s.r, s.g * wisp, s.b, s.a * s.texel[4]
--- end, { rise = 0.4 }))
--- ```
---@param fn function
---@param uniforms? table
---@return integer shader
function dps.NewShader(fn, uniforms) end

--- Reads a Wavefront OBJ, `.gltf` or `.glb` file, of up to 10,000,000 triangles.
---
--- - Of OBJ, materials are passed over, and faces with no usable normals are not lit. A face may reach round holes, and a concave one may have up to 100,000 corners.
--- - Of glTF it takes the default scene's triangles, in the pose that its skins and morphs are saved in. They have their base or diffuse colour and texture, with its sampler, transform and alpha mode. A warning names the rest, such as animations and normal maps. Its other files must lie in or below its own folder. Compressed data is refused.
--- ```lua
--- dps.Mesh(dps.LoadMesh("leaf.obj"))
--- ```
---@param file string
---@return integer mesh
function dps.LoadMesh(file) end

--- Records the geometry calls that `fn` makes, once. It starts from the default state.
--- ```lua
--- dps.Mesh(dps.NewMesh(function()
---   dps.Scalef(1, 0.2, 1)
---   dps.SolidSphere(0.5)
--- end))
--- ```
---@param fn function
---@return integer mesh
function dps.NewMesh(fn) end

--- Starts `dps.POINTS`, `dps.LINES`, `dps.LINE_STRIP`, `dps.TRIANGLES`, `dps.TRIANGLE_STRIP`, `dps.TRIANGLE_FAN` or `dps.QUADS`.
--- ```lua
--- dps.Begin(dps.TRIANGLES)
--- dps.Normal3f(0, 0, 1)
--- dps.Vertex3f(0, 0, 0)
--- dps.Vertex3f(1, 0, 0)
--- dps.Vertex3f(0, 1, 0)
--- dps.End()
--- ```
---@param mode dps.Primitive
function dps.Begin(mode) end

--- Adds a vertex.
--- ```lua
--- dps.Begin(dps.TRIANGLES)
--- dps.Normal3f(0, 0, 1)
--- dps.Vertex3f(0, 0, 0)
--- dps.Vertex3f(1, 0, 0)
--- dps.Vertex3f(0, 1, 0)
--- dps.End()
--- ```
---@param x number
---@param y number
---@param z number
function dps.Vertex3f(x, y, z) end

--- The normal of the vertices that follow, until `End`.
--- ```lua
--- dps.Begin(dps.TRIANGLES)
--- dps.Normal3f(0, 0, 1)
--- dps.Vertex3f(0, 0, 0)
--- dps.Vertex3f(1, 0, 0)
--- dps.Vertex3f(0, 1, 0)
--- dps.End()
--- ```
---@param x number
---@param y number
---@param z number
function dps.Normal3f(x, y, z) end

--- Ends what `Begin` started.
--- ```lua
--- dps.Begin(dps.TRIANGLES)
--- dps.Normal3f(0, 0, 1)
--- dps.Vertex3f(0, 0, 0)
--- dps.Vertex3f(1, 0, 0)
--- dps.Vertex3f(0, 1, 0)
--- dps.End()
--- ```
function dps.End() end

--- Where the vertices that follow lie in the texture that was set before `Begin`, from (0, 0) at its bottom left.
--- ```lua
--- dps.Texture(dps.STAR)
--- dps.Begin(dps.QUADS)
--- for _, corner in ipairs { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } } do
---   dps.TexCoord2f(corner[1], corner[2])
---   dps.Vertex3f(corner[1], corner[2], 0)
--- end
--- dps.End()
--- ```
---@param u number
---@param v number
function dps.TexCoord2f(u, v) end

--- Saves the current matrix.
--- ```lua
--- dps.PushMatrix()
--- dps.Translatef(0, 2, 0)
--- dps.Rotatef(45, 0, 1, 0)
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- dps.PopMatrix()
--- ```
function dps.PushMatrix() end

--- Restores the matrix that was last saved.
--- ```lua
--- dps.PushMatrix()
--- dps.Translatef(0, 2, 0)
--- dps.Rotatef(45, 0, 1, 0)
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- dps.PopMatrix()
--- ```
function dps.PopMatrix() end

--- Moves what follows.
--- ```lua
--- dps.PushMatrix()
--- dps.Translatef(0, 2, 0)
--- dps.Rotatef(45, 0, 1, 0)
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- dps.PopMatrix()
--- ```
---@param x number
---@param y number
---@param z number
function dps.Translatef(x, y, z) end

--- Turns what follows about an axis, by the right-hand rule.
--- ```lua
--- dps.PushMatrix()
--- dps.Translatef(0, 2, 0)
--- dps.Rotatef(45, 0, 1, 0)
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- dps.PopMatrix()
--- ```
---@param deg number
---@param x number
---@param y number
---@param z number
function dps.Rotatef(deg, x, y, z) end

--- Scales what follows.
--- ```lua
--- dps.PushMatrix()
--- dps.Translatef(0, 2, 0)
--- dps.Rotatef(45, 0, 1, 0)
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- dps.PopMatrix()
--- ```
---@param x number
---@param y number
---@param z number
function dps.Scalef(x, y, z) end

--- A lit cube round the origin.
--- ```lua
--- dps.PushMatrix()
--- dps.Translatef(0, 2, 0)
--- dps.Rotatef(45, 0, 1, 0)
--- dps.Scalef(2, 1, 1)
--- dps.SolidCube(1)
--- dps.PopMatrix()
--- ```
---@param size number
function dps.SolidCube(size) end

--- A lit ball round the origin.
--- ```lua
--- dps.SolidSphere(0.5)
--- ```
---@param radius number
function dps.SolidSphere(radius) end

--- A lit cone that has its base at the origin and points along +Z.
--- ```lua
--- dps.SolidCone(0.3, 1)
--- ```
---@param radius number
---@param height number
function dps.SolidCone(radius, height) end

--- A lit ring in the XY plane, or so many degrees of one, anticlockwise from +X. u goes round it, and v outward.
--- ```lua
--- dps.SolidRing(1, 1.5, 120)
--- ```
---@param inner number
---@param outer number
---@param degrees? number
function dps.SolidRing(inner, outer, degrees) end

--- A lit tube along +Z, open at both ends. u goes round it, and v along it.
--- ```lua
--- dps.SolidCylinder(1, 1.4, 3)
--- ```
---@param base_radius number
---@param top_radius number
---@param height number
function dps.SolidCylinder(base_radius, top_radius, height) end

--- A strip through a list of `{x, y, z}`, facing the camera. A `Texture` runs along it in u. It cannot be part of a `NewMesh`.
--- ```lua
--- dps.DrawRibbon({ { 0, 0, 0 }, { 1, 2, 0 }, { 3, 2, 0 } }, 0.3)
--- ```
---@param points table
---@param width number
function dps.DrawRibbon(points, width) end

--- Draws a mesh, tinted by the current colour.
--- ```lua
--- local kept = dps.NewMesh(function() dps.SolidCube(1) end)
--- dps.DrawMesh(kept)
--- dps.Remove(kept)
--- ```
---@param m integer
function dps.DrawMesh(m) end

--- The sine of an angle in radians.
--- ```lua
--- p.vx = k.sin(p.y)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.sin(x) end

--- The cosine.
--- ```lua
--- p.vz = k.cos(p.y)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.cos(x) end

--- The tangent.
--- ```lua
--- p.vy = k.tan(0.1 * p.age)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.tan(x) end

--- The angle of (x, y), in radians; x is 1 unless given.
--- ```lua
--- p.rotation = k.atan(p.vy, p.vx) * 180 / math.pi
--- ```
---@param y number|boolean|table
---@param x? number|boolean|table
---@return number angle
function dps.kernel.atan(y, x) end

--- e to the power x.
--- ```lua
--- p.vx = p.vx * k.exp(-2 * dt)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.exp(x) end

--- The logarithm, natural unless a base is given.
--- ```lua
--- p.size = k.log(1 + p.age)
--- ```
---@param x number|boolean|table
---@param base? number|boolean|table
---@return number y
function dps.kernel.log(x, base) end

--- The square root.
--- ```lua
--- p.user = k.sqrt(p.x ^ 2 + p.z ^ 2)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.sqrt(x) end

--- The size without the sign.
--- ```lua
--- p.y = k.abs(p.y)
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.abs(x) end

--- The whole number at or below x.
--- ```lua
--- p.g = k.floor(p.y) % 2
--- ```
---@param x number|boolean|table
---@return number y
function dps.kernel.floor(x) end

--- The least.
--- ```lua
--- p.size = k.min(p.age, 1)
--- ```
---@param x number|boolean|table
---@param ... any
---@return number least
function dps.kernel.min(x, ...) end

--- The greatest.
--- ```lua
--- p.y = k.max(p.y, 0)
--- ```
---@param x number|boolean|table
---@param ... any
---@return number greatest
function dps.kernel.max(x, ...) end

--- x, kept from `low` to `high`.
--- ```lua
--- p.x = k.clamp(p.x, -5, 5)
--- ```
---@param x number|boolean|table
---@param low number|boolean|table
---@param high number|boolean|table
---@return number y
function dps.kernel.clamp(x, low, high) end

--- `a + (b - a) * t`.
--- ```lua
--- p.r = k.mix(p.r, 1, dt)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@param t number|boolean|table
---@return number y
function dps.kernel.mix(a, b, t) end

--- Eases from 0 to 1 as x goes from `from` to `to`.
--- ```lua
--- p.a = k.smoothstep(0, 0.3, p.age)
--- ```
---@param from number|boolean|table
---@param to number|boolean|table
---@param x number|boolean|table
---@return number y
function dps.kernel.smoothstep(from, to, x) end

--- `a < b`.
--- ```lua
--- p.dead = k.lt(p.y, -10)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.lt(a, b) end

--- `a <= b`.
--- ```lua
--- p.dead = k.le(p.a, 0)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.le(a, b) end

--- `a > b`.
--- ```lua
--- p.dead = k.gt(p.y, 50)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.gt(a, b) end

--- `a >= b`.
--- ```lua
--- p.dead = k.ge(p.age, 4)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.ge(a, b) end

--- `a == b`.
--- ```lua
--- p.dead = k.eq(p.user, 3)
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.eq(a, b) end

--- `a and b`.
--- ```lua
--- p.dead = k.both(k.lt(p.y, 0), k.lt(p.vy, 0))
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.both(a, b) end

--- `a or b`.
--- ```lua
--- p.dead = k.either(k.lt(p.x, -9), k.gt(p.x, 9))
--- ```
---@param a number|boolean|table
---@param b number|boolean|table
---@return boolean truth
function dps.kernel.either(a, b) end

--- `not a`.
--- ```lua
--- p.dead = k.negate(k.lt(p.age, 9))
--- ```
---@param a number|boolean|table
---@return boolean truth
function dps.kernel.negate(a) end

--- `a` where the condition holds, and `b` where it is false or 0.
--- ```lua
--- p.a = k.select(k.gt(p.y, 5), 0.2, p.a)
--- ```
---@param condition number|boolean|table
---@param a number|boolean|table
---@param b number|boolean|table
---@return number chosen
function dps.kernel.select(condition, a, b) end

--- A vector.
--- ```lua
--- p.velocity = p.velocity + k.vec(0, -9.8, 0) * dt
--- ```
---@param x number|boolean
---@param y number|boolean
---@param z number|boolean
---@return table vector
function dps.kernel.vec(x, y, z) end

--- A vector's length.
--- ```lua
--- p.size = 0.02 * k.length(p.velocity)
--- ```
---@param v table
---@return number length
function dps.kernel.length(v) end

--- That direction, with length 1. Zero stays zero.
--- ```lua
--- p.position = 3 * k.normalize(p.position)
--- ```
---@param v table
---@return table direction
function dps.kernel.normalize(v) end

--- The dot product.
--- ```lua
--- p.dead = k.gt(k.dot(p.position, p.velocity), 0)
--- ```
---@param a table
---@param b table
---@return number product
function dps.kernel.dot(a, b) end

--- The cross product.
--- ```lua
--- p.velocity = k.cross({ 0, 1, 0 }, p.position)
--- ```
---@param a table
---@param b table
---@return table product
function dps.kernel.cross(a, b) end

--- The vector that `NewTurbulence(1, 1, 0)` accelerates by.
--- ```lua
--- p.velocity = k.curl(p.x, p.y + p.time, p.z)
--- ```
---@param x number|boolean
---@param y number|boolean
---@param z number|boolean
---@return table vector
function dps.kernel.curl(x, y, z) end

--- A curve at t, which is level beyond 0 and 1: one number, or r, g, b and a for a curve of colours.
--- ```lua
--- p.size = k.curve({ 0, 1, 0.2 }, p.life)
--- p.r, p.g, p.b = k.curve({ "#ffffff", "#ff4000" }, p.life)
--- ```
---@param c table|function
---@param t number|boolean
---@return number ...
function dps.kernel.curve(c, t) end

--- A texture at a point, by its own `filter` and `wrap`.
--- ```lua
--- p.r, p.g, p.b, p.a = k.sample(dps.STAR, p.x, p.y)
--- ```
---@param texture integer|dps.BuiltInTexture
---@param u number|boolean
---@param v number|boolean
---@return number r
---@return number g
---@return number b
---@return number a
function dps.kernel.sample(texture, u, v) end

--- Uniform in [0, 1), anew for each particle and step.
--- ```lua
--- p.a = k.random()
--- ```
---@return number x
function dps.kernel.random() end

--- A standard normal deviate, anew for each particle and step.
--- ```lua
--- p.vx = p.vx + k.normal() * k.sqrt(dt)
--- ```
---@return number x
function dps.kernel.normal() end

--- Uniform in [0, 1), another for each particle and each plain number `n`, and the same all its life in every kernel.
--- ```lua
--- p.vx = k.sin(p.time + 6.28 * k.seeded(1))
--- ```
---@param n number
---@return number x
function dps.kernel.seeded(n) end

--- Smooth noise from -1 to 1, with features about a unit wide.
--- ```lua
--- p.vy = k.noise(p.x, p.z, p.time)
--- ```
---@param x number|boolean|table
---@param y number|boolean|table
---@param z number|boolean|table
---@return number n
function dps.kernel.noise(x, y, z) end

--- Another effect, by its file or its bundled name, with those values for its parameters. Saving it reloads this one. To load it again with the same values gives the same handle.
--- ```lua
--- local blast = dps.LoadEffect("explosion", { sparks = 40 })
--- ```
---@param file string
---@param params? table
---@return integer effect
function dps.LoadEffect(file, params) end

--- Starts an instance. The engine ticks it after this effect's own work, from the next tick on, and draws it. It goes when it has finished. Its stage calls are ignored.
---
--- | Option | Meaning |
--- | --- | --- |
--- | `position`, `rotation` | `{x, y, z}`; degrees, in the order of `Rotation3f` |
--- | `scale` | One factor on its coordinates |
--- | `seed` | Unless it is given, each instance has another. |
--- | `space` | With `dps.WORLD`, the default, its objects, lights and the centres of its forces follow it, and its living particles stay. With `dps.LOCAL`, everything moves with it. |
--- ```lua
--- dps.Spawn(dps.LoadEffect("sparkler"), { position = { 3, 0, 0 }, scale = 0.5 })
--- ```
---@param effect integer
---@param options? table
---@return integer instance
function dps.Spawn(effect, options) end

--- Turns off its sources and timers, so that it finishes.
--- ```lua
--- local sparkler = dps.Spawn(dps.LoadEffect("sparkler"))
--- dps.After(0.1, function() dps.Stop(sparkler) end)
--- ```
---@param instance integer
function dps.Stop(instance) end

--- Runs its handlers for an event whose name has a colon. What it emits reaches this effect's handlers, with the instance as the first argument. Only plain data goes either way.
--- ```lua
--- dps.Send(dps.Spawn(dps.LoadEffect("sparkler")), "game:hit", 3, { 1, 0, 0 })
--- ```
---@param instance integer
---@param name string
---@param ... any
function dps.Send(instance, name, ...) end

--- These sets act on the particles of all instances too, in this effect's coordinates, and are indexed once. Either may be nil. Their sources and any `NewForceFunc` are left out.
--- ```lua
--- dps.Environment(fs, os)
--- ```
---@param fs? integer
---@param os? integer
function dps.Environment(fs, os) end

--- Says, at the top level, that this need run only once for all instances. Each starts as a copy of the sets, in which the same handles mean its own. Handlers and callbacks run for each, and Lua's variables are shared.
--- ```lua
--- dps.Pooled()
--- ```
function dps.Pooled() end

--- A table of the running instance's own. The script and each mod have theirs.
--- ```lua
--- dps.On("start", function() dps.Instance().hits = 0 end)
--- ```
---@return table own
function dps.Instance() end

--- Where this instance is now, in its own coordinates. It is 0 until it has moved, and with `dps.LOCAL`. In a kernel it is `p.origin`.
--- ```lua
--- dps.Position3f(dps.GetOrigin())
--- ```
---@return number x
---@return number y
---@return number z
function dps.GetOrigin() end

--- Publishes a handle, or a table that mods may change, under a name, in place of any that had it.
--- ```lua
--- dps.Name(ps, "sparks")
--- ```
---@param h integer|table
---@param name string
function dps.Name(h, name) end

--- The handle or table that was published under a name, or nil if there is none or it is gone.
--- ```lua
--- dps.Name(fs, "weather")
--- assert(dps.Find("weather") == fs)
--- ```
---@param name string
---@return any handle
function dps.Find(name) end

--- Lists the script's `"particles"`, `"forces"` or `"objects"` sets, named or not.
--- ```lua
--- for _, system in ipairs(dps.Sets("particles")) do dps.MaxParticles(system, 100) end
--- ```
---@param kind string
---@return integer[] sets
function dps.Sets(kind) end

--- Hears the death of every particle of a system, after its own callback and as one.
--- ```lua
--- dps.OnDie(ps, function(particle) dps.Burst(source, ps, 3, dps.GetPosition(particle)) end)
--- ```
---@param ps integer
---@param fn function
---@return integer handler
function dps.OnDie(ps, fn) end

--- Hears every impact in a system, after the particle's own callback and as one.
--- ```lua
--- dps.OnCollide(ps, function(particle) dps.Kill(particle) end)
--- ```
---@param ps integer
---@param fn function
---@return integer handler
function dps.OnCollide(ps, fn) end

return dps
