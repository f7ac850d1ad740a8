// dps-effect/three, as someone has it who has installed the package beside three.js.
/* global THREE, DpsCollider, DpsEffect, renderer, camera, scene, tick, middle, probe */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as vite from "vite";
import { host, installed, launch, likeness, native, project, visit } from "./browser.js";

const SKY = [0x1a, 0x26, 0x33];
const folder = installed();
const ours = join(import.meta.dirname, "../node_modules");
const write = (name, text) => writeFileSync(join(folder, name), text);
for (const name of ["three", "@types"]) symlinkSync(join(ours, name), join(folder, "node_modules", name));
cpSync(join(project, "tests/engines"), folder, { recursive: true });
cpSync(join(ours, "three/build"), join(folder, "three"), { recursive: true });
for (const name of ["postprocessing", "shaders"]) cpSync(join(ours, "three/examples/jsm", name), join(folder, "passes", name), { recursive: true });
cpSync(join(import.meta.dirname, "three-page.js"), join(folder, "page.js"));
const imports = { three: "./three/three.module.js", "dps-effect/three": "./node_modules/dps-effect/dist/three.js" };
write("page.html", `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script><script type="module" src="page.js"></script>`);
const [browser, url] = [await launch(), await host(folder)];

/** Runs a function in a new page, and gives its result with the console's errors. */
async function inPage(work, argument) {
  const page = await visit(browser, `${url}page.html`);
  const errors = [];
  page.on("console", (message) => message.type() === "error" && !message.text().includes("404") && errors.push(message.text()));
  await page.waitForFunction(() => window.probe);
  const result = await page.evaluate(work, argument);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.deepEqual(page.faults, []);
  await page.close();
  return { result, errors };
}

async function gives(wanted, work, argument) {
  assert.deepEqual(await inPage(work, argument), { result: wanted, errors: [] });
}

test("the manual's example plays under Vite, served and built, and its types check", async (context) => {
  const root = join(folder, "game");
  const example = readFileSync(join(project, "docs/three.md"), "utf8").split("```js")[1].split("```")[0];
  cpSync(join(project, "scripts"), join(root, "public"), { recursive: true });
  write("game/main.js", `${example}\nObject.assign(window, { DpsEffect, renderer });`);
  write("game/index.html", '<!doctype html><body><script type="module" src="main.js"></script>');
  const settings = { root, configFile: false, logLevel: "error", server: { host: "127.0.0.1", port: 0, fs: { allow: [folder] } } };
  const server = await (await vite.createServer(settings)).listen();
  context.after(() => server.close());
  await vite.build(settings);
  for (const address of [server.resolvedUrls.local[0], await host(join(root, "dist"))]) {
    const page = await visit(browser, address);
    await page.waitForFunction(() => window.DpsEffect?.info.particles > 20 && renderer.info.render.triangles > 40);
    assert.deepEqual(page.faults, []);
    await page.close();
  }
  write("use.ts", `${example}\nfire.addEventListener("hit", ({ position }) => position.isVector3);\n// @ts-expect-error\nfire.speed = "fast";\nexport {};`);
  execFileSync(join(ours, ".bin/tsc"), ["--noEmit", "--strict", "--module", "nodenext", "--skipLibCheck", "use.ts"], { cwd: folder });
  const size = (name) => statSync(join(folder, "node_modules/dps-effect/dist", name)).size;
  assert.ok(size("dps_three.wasm") + size("three.js") < size("dps_engine.wasm"));
});

test("each kind of thing matches its exported picture", async (context) => {
  const poor = [];
  for (const name of ["sprites", "trails", "meshes", "shaders", "soft", "haze", "gas"]) {
    native("export", join(folder, `${name}.lua`), "--at", "1", "--size", "480x270", "-o", join(folder, "native.png"));
    const { result, errors } = await inPage(async (name) => {
      scene.add(await DpsEffect.load(`${name}.lua`, { seed: 0 }));
      tick(60);
      renderer.render(scene, camera);
      return renderer.domElement.toDataURL().split(",")[1];
    }, name);
    assert.deepEqual(errors, []);
    const decibels = likeness(Buffer.from(result, "base64"), join(folder, "native.png"));
    context.diagnostic(`${name} ${decibels.toFixed(1)} dB`);
    if (decibels < 32) poor.push(name);
  }
  assert.deepEqual(poor, []);
});

test("under a composer, it matches an export in linear light", async (context) => {
  for (const name of ["sprites", "soft", "haze"]) {
    native("export", join(folder, `${name}.lua`), "--set", "linear=true", "--at", "1", "--size", "480x270", "-o", join(folder, "native.png"));
    const { result } = await inPage(async (name) => {
      const part = async (own) => (await import(`./passes/postprocessing/${own}.js`))[own];
      const [Composer, RenderPass, OutputPass] = await Promise.all(["EffectComposer", "RenderPass", "OutputPass"].map(part));
      const composer = new Composer(renderer);
      composer.addPass(new RenderPass(scene, camera));
      composer.addPass(new OutputPass());
      scene.add(await DpsEffect.load(`${name}.lua`, { seed: 0 }));
      tick(60);
      composer.render();
      return renderer.domElement.toDataURL().split(",")[1];
    }, name);
    const decibels = likeness(Buffer.from(result, "base64"), join(folder, "native.png"));
    context.diagnostic(`${name} ${decibels.toFixed(1)} dB`);
    assert.ok(decibels >= 32, name);
  }
});

test("the bundled effects draw, on the canvas and into a target", async () => {
  const names = readdirSync(join(project, "scripts")).filter((file) => file.endsWith(".lua")).map((file) => file.slice(0, -4));
  const fluids = names.filter((name) => readFileSync(join(project, "scripts", `${name}.lua`), "utf8").includes('"fineness"'));
  // Its Prewarm would be near the time limit on a slow machine.
  names.splice(names.indexOf("leaves"), 1);
  await gives([], async ([names, fluids]) => {
    const target = new THREE.WebGLRenderTarget(48, 27, { type: THREE.HalfFloatType });
    const unseen = [];
    renderer.setSize(48, 27);
    for (const name of names) {
      const effect = await DpsEffect.bundled(name, { loop: true, params: fluids.includes(name) ? { fineness: 0.35 } : {} });
      scene.add(effect);
      tick(25);
      for (const own of name === "explosion" ? [target, null] : [null]) {
        renderer.setRenderTarget(own);
        renderer.render(scene, camera);
        if (renderer.info.render.triangles === 0) unseen.push(name);
      }
      effect.dispose();
    }
    return unseen;
  }, [names, fluids]);
});

test("it is an object among the page's own", () => gives([[0, 255, 0], SKY, SKY, [0, 255, 0], [255, 0, 0], [0, 255, 0], SKY], async () => {
  const effect = await probe({ local: true });
  const group = new THREE.Group().add(effect);
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshBasicMaterial({ color: "red" }));
  const other = camera.clone();
  const steps = [
    () => effect.tint.set("lime"),
    () => (group.visible = false),
    () => {
      group.visible = true;
      effect.layers.set(3);
    },
    () => camera.layers.enable(3),
    () => scene.add(wall.translateZ(1)),
    () => wall.translateZ(-2),
    () => wall.removeFromParent() && group.translateX(3),
  ];
  scene.add(group);
  return steps.map((step) => {
    step();
    tick(3);
    middle(other);
    return middle();
  });
}));

test("a soft sprite fades into a mesh of the page's", async () => {
  write("softened.lua", readFileSync(join(folder, "probe.lua"), "utf8").replace("dps.Lifetimef", "dps.Softness(2) dps.Lifetimef"));
  const { result } = await inPage(async () => {
    const wall = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshBasicMaterial({ color: "black" }));
    scene.add(await DpsEffect.load("softened.lua", { params: { count: 1 } }), wall);
    camera.position.y = 0;
    camera.lookAt(0, 0, 0);
    tick(3);
    return [0.5, 1, 3].map((gap) => wall.position.setZ(-gap) && Math.round(middle()[0] / 25.5 / 2.5));
  });
  assert.deepEqual(result, [1, 2, 4]);
});

test("inputs, events and the end", () => gives([3, ["probe:answer", [1, 2, 3], 7, [0, 0, 0]], 3, 0, 1, 3], async () => {
  const effect = await probe({ params: { count: 3 } });
  const heard = [];
  let ends = 0;
  effect.addEventListener("emit", ({ name, values }) => heard.push(name, ...values));
  effect.addEventListener("finished", () => ends++);
  tick(5);
  const first = effect.particleCount;
  effect.set("rate", 7).send("test:ask", new THREE.Vector3(1, 2, 3));
  effect.playOnce(scene).speed = 0.5;
  tick(70);
  const slow = DpsEffect.info.particles;
  tick(60);
  const last = DpsEffect.info.particles;
  effect.restart();
  tick(2);
  return [first, heard, slow, last, ends, effect.particleCount];
}));

test("particles bounce on a geometry that moves with its mesh", () => gives([10, -1, 1, 4, true], async () => {
  const effect = await probe({ params: { gravity: 8 } });
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(9, 9)).translateY(-1).rotateX(-Math.PI / 2);
  const collider = new DpsCollider(floor.geometry);
  const hits = [];
  effect.addEventListener("hit", (hit) => hits.push(hit));
  scene.add(floor.add(collider));
  tick(45);
  // After a fall of 1, the speed is the root of twice the gravity.
  return [hits.length, ...[hits[0].position.y, hits[0].normal.y, hits[0].speed].map(Math.round), hits[0].collider === collider];
}));

test("a pack plays, and a script's files are fetched", async () => {
  mkdirSync(join(folder, "packed"));
  write("packed/effect.lua", 'require("probe")');
  cpSync(join(folder, "probe.lua"), join(folder, "packed/probe.lua"));
  native("pack", join(folder, "packed"), "-o", join(folder, "packed.zip"));
  await gives(20, async () => {
    scene.add(await DpsEffect.load("packed.zip"), await DpsEffect.load("packed/effect.lua"));
    tick(3);
    return DpsEffect.info.particles;
  });
});

test("an error has its file and line, and takes out one effect", async () => {
  write("broken.lua", "\nlocal = 1");
  write("endless.lua", "while true do end");
  write("bad.glsl", "\nvec4 shade(Sprite sprite) { return nothing; }");
  write("bad.lua", readFileSync(join(folder, "probe.lua"), "utf8").replace("dps.Lifetimef", 'dps.Shader(dps.LoadShader("bad.glsl")) dps.Lifetimef'));
  const { result, errors } = await inPage(async () => {
    const refusals = [];
    for (const name of ["broken.lua", "none.lua", "endless.lua"]) await DpsEffect.load(name).catch(({ message }) => refusals.push(message));
    const failing = await probe();
    scene.add(await DpsEffect.load("bad.lua"));
    tick(3);
    try {
      failing.send("test:fail");
    } catch (error) {
      console.error(error.message);
    }
    tick(3);
    return [refusals.join("\n"), DpsEffect.info.particles, middle()];
  });
  assert.match(result[0], /^broken\.lua:2:.*none\.lua: .*404.*endless\.lua:1:.*time limit/s);
  assert.deepEqual(result.slice(1), [10, [255, 255, 255]]);
  assert.match(errors.join("\n"), /^[^\n]*probe\.lua:31: as asked.*bad\.glsl:2/s);
});

test("disposing in any order leaves nothing", async () => {
  const { result } = await inPage(async () => {
    const totals = [];
    for (let turn = 0; turn < 4; turn++) {
      const effects = await Promise.all(["sprites", "meshes", "soft", "haze"].map((name) => DpsEffect.load(`${name}.lua`)));
      const things = [...effects, effects[0].clone(), new DpsCollider(new THREE.BoxGeometry())];
      const group = new THREE.Group().add(...things);
      scene.add(group);
      tick(40);
      middle();
      if (turn % 2) group.removeFromParent();
      for (let index = 0; index < 6; index++) things[(5 * index + turn) % 6].dispose();
      group.removeFromParent();
      tick(1);
      const { geometries, textures } = renderer.info.memory;
      totals.push({ geometries, textures, programs: renderer.info.programs.length, children: scene.children.length, ...DpsEffect.info });
    }
    return totals;
  });
  assert.deepEqual(result[3], { geometries: 0, textures: 0, programs: 0, children: 2, particles: 0, bytes: result[1].bytes });
});
