//! A node's textures, blend and other settings for its pixels.

use super::amounts::{self, Channels, RATE, WHITE, seconds};
use super::material;
use super::setting::{Setting, Version};
use super::translator::Translator;
use crate::parts::{Literal, Table};
use crate::reader::Parsed;

/// What UVs are pixels of, where there is no texture.
const NO_TEXTURE: [u32; 2] = [128; 2];

fn flipbook(own: Setting) -> Table {
    let mut cells = Table::default();
    for (key, name) in [("columns", "FrameCountX"), ("rows", "FrameCountY")] {
        cells.unless(key, own.get(name).number(1.0).round().max(1.0), 1.0);
    }
    let fps = |length: f64| {
        if RATE % length == 0.0 {
            (RATE / length).into()
        } else {
            Literal::code(format!("60 / {length}"))
        }
    };
    cells.maybe("fps", own.get("FrameLength").count().map(fps));
    cells.unless("first", own.get("StartSheet").draw(0.0), 0.0);
    cells.maybe(
        "after",
        match own.get("LoopType").choice(0) {
            1 => Some("repeat"),
            2 => Some("mirror"),
            _ => None,
        },
    );
    cells
}

/// Adds the rectangle of a texture that is shown.
fn mapping(holder: Setting, pixels: [u32; 2], table: &mut Table) {
    let [width, height] = pixels.map(f64::from);
    let channels = Channels(&[("X", 0.0, 1.0 / width), ("Y", 0.0, 1.0 / height)]);
    let animation = holder.get("UVAnimation/AnimationParams").or(holder.get("UVAnimation"));
    let fixed = |own: Setting| ["Start", "Size"].map(|name| channels.drawn(own.get(name)));
    let [corner, size] = match holder.get("UV").choice(0) {
        1 => fixed(holder.get("UVFixed")),
        2 => fixed(animation),
        3 => [
            channels.moving(holder.get("UVScroll"), "Start", "Speed"),
            channels.drawn(holder.get("UVScroll/Size")),
        ],
        4 => ["Start", "Size"].map(|name| channels.curved(holder.get("UVFCurve").get(name))),
        _ => return,
    };
    table.unless("corner", corner, [0.0; 2]);
    table.unless("size", size, [1.0; 2]);
    table.maybe("cells", (holder.get("UV").choice(0) == 2).then(|| flipbook(animation)));
}

fn picture(holder: Setting, path: &str, translator: &mut Translator) -> Parsed<Option<Table>> {
    let Some(picture) = translator.picture(path)? else { return Ok(None) };
    let mut table = Table::of(&*picture.file);
    table.maybe(
        "wrap",
        match holder.get("Wrap").choice(0) {
            1 => Some("clamp"),
            2 => Some("mirror"),
            _ => None,
        },
    );
    table.maybe("filter", (holder.get("Filter").choice(1) == 0).then_some("nearest"));
    let is_measured = holder.get("UVTextureReferenceTarget").choice(1) != 0;
    mapping(holder, if is_measured { picture.size } else { NO_TEXTURE }, &mut table);
    Ok(Some(table))
}

/// One of the advanced textures.
fn layer(own: Setting, switch: Setting, translator: &mut Translator) -> Parsed<Option<Table>> {
    if !switch.flag(false) {
        return Ok(None);
    }
    let mut table = picture(own, own.get("Texture").text(), translator)?;
    if let Some(table) = &mut table {
        table.unless("strength", own.get("UVDistortionIntensity").number(0.01), 0.01);
    }
    Ok(table)
}

fn cutoff(own: Setting, part: &mut Table, translator: &mut Translator) {
    match own.get("Type").choice(0) {
        0 => part.set("cutoff", own.get("Fixed/Threshold").number(0.0)),
        2 => part.set("cutoff", Channels(&[("", 0.0, 1.0)]).eased(own.get("Easing"))),
        3 => part.set("cutoff", Channels(&[("", 0.0, 0.01)]).curved(own.get("FCurve"))),
        _ => return translator.warn("its cutoff through four points is left out"),
    }
    let width = own.get("EdgeParam/EdgeThreshold").number(0.0);
    if width > 0.0 {
        let color = own.get("EdgeParam/EdgeColor").color(WHITE);
        let scale = own.get("EdgeParam/EdgeColorScaling").number(1.0);
        let mut edge = Table::default();
        edge.set("width", width);
        edge.set(
            "color",
            if scale == 1.0 {
                Literal::hex(color)
            } else {
                color.map(|channel| channel * scale / 255.0).into()
            },
        );
        part.set("edge", edge);
    }
}

fn blend(name: Option<&&str>) -> Option<Literal> {
    name.filter(|name| !name.is_empty()).map(|name| Literal::code(format!("dps.{name}")))
}

fn advanced(all: Setting, part: &mut Table, translator: &mut Translator) -> Parsed<()> {
    for (key, name) in [("mask", "AlphaTextureParam"), ("warp", "UVDistortionTextureParam")] {
        part.maybe(
            key,
            layer(all.get(name), all.get(name).get("Enabled"), translator)?.map(Table::simplest),
        );
    }
    let blending = all.get("BlendTextureParams");
    if let Some(mut overlay) =
        layer(blending.get("BlendTextureParam"), blending.get("Enabled"), translator)?
    {
        let how = blending.get("BlendTextureParam/BlendType").choice(0) as usize;
        overlay.maybe("blend", blend(["", "ADDITIVE", "SUBTRACT", "MULTIPLY"].get(how)));
        for (key, name) in [("mask", "BlendAlphaTexture"), ("warp", "BlendUVDistortionTexture")] {
            let own = layer(
                blending.get(&format!("{name}Param")),
                blending.get(&format!("Enable{name}")),
                translator,
            )?;
            overlay.maybe(key, own.map(Table::simplest));
        }
        part.set("overlay", overlay);
    }
    let falloff = all.get("FalloffParam");
    if falloff.get("Enabled").flag(false) {
        const BLACK: [f64; 4] = [0.0, 0.0, 0.0, 255.0];
        let mut rim = Table::default();
        rim.unless(
            "facing",
            Literal::hex(falloff.get("BeginColor").color(BLACK)),
            Literal::hex(BLACK),
        );
        rim.unless(
            "grazing",
            Literal::hex(falloff.get("EndColor").color(WHITE)),
            Literal::hex(WHITE),
        );
        rim.unless("power", falloff.get("Pow").number(1.0), 1.0);
        rim.maybe(
            "blend",
            blend(
                ["", "SUBTRACT", "MULTIPLY"].get(falloff.get("ColorBlendType").choice(0) as usize),
            ),
        );
        part.set("rim", rim);
    }
    if all.get("AlphaCutoffParam/Enabled").flag(false) {
        cutoff(all.get("AlphaCutoffParam"), part, translator);
    }
    Ok(())
}

pub fn fades(common: Setting, part: &mut Table, translator: &mut Translator) {
    for (key, name) in [("fade_in", "FadeIn"), ("fade_out", "FadeOut")] {
        let mut fade = Table::of(seconds(common.get(name).get("Frame").number(1.0).max(0.0)));
        fade.maybe("ease", amounts::ease(common.get(name)));
        match common.get(&format!("{name}Type")).choice(0) {
            0 => {}
            1 => part.unless(key, fade.simplest(), 0.0),
            _ => translator.warn("it does not fade after it is removed"),
        }
    }
}

/// `form` is the element of what the node is drawn as.
pub fn surface(
    node: Setting,
    form: Setting,
    part: &mut Table,
    translator: &mut Translator,
) -> Parsed<()> {
    let common = node.get("RendererCommonValues");
    let all = node.get("AdvancedRendererCommonValuesValues");
    let is_oldest =
        translator.root.get("Version").choice(0) < 3 && !matches!(form.name(), "Model" | "Track");
    let holder = if is_oldest { form } else { common };
    let is_old = node.is_before(Version::beta(1500, 3));
    let is_model = node.get("DrawingValues/Type").choice(2) == 5;
    let kind = match common.get("Material").choice(0) {
        _ if is_old && common.get("Distortion").flag(false) => 6,
        _ if is_old && is_model && common.exists() && form.get("Lighting").flag(true) => 7,
        kind => kind,
    };
    if kind == 128 {
        if let Some((material, pixels)) = material::material(common, translator)? {
            part.set("material", material);
            let mut texture = Table::default();
            let is_measured = common.get("UVTextureReferenceTarget").choice(1) != 0;
            mapping(common, pixels.filter(|_| is_measured).unwrap_or(NO_TEXTURE), &mut texture);
            part.unless("texture", texture, Table::default());
        }
    } else {
        part.maybe(
            "texture",
            picture(common, holder.get("ColorTexture").text(), translator)?.map(Table::simplest),
        );
        advanced(all, part, translator)?;
        part.unless("glow", common.get("EmissiveScaling").number(1.0), 1.0);
    }
    part.unless("lit", kind == 7, false);
    if kind == 7 && !common.get("NormalTexture").or(form.get("NormalTexture")).text().is_empty() {
        translator.warn("its normal map is left out");
    }
    let how = holder.get("AlphaBlend").choice(1);
    if kind == 6 {
        part.set("distort", common.get("DistortionIntensity").number(1.0));
    } else if how == 0 {
        part.set("blend", "opaque");
    } else {
        part.maybe("blend", blend(["", "", "ADDITIVE", "SUBTRACT", "MULTIPLY"].get(how as usize)));
    }
    if how == 1 && form.get("RenderingOrder").choice(0) == 1 && part.get("count").is_some() {
        translator.warn("its oldest particles are drawn first, and not last");
    }
    if all.get("SoftParticleParams/Enabled").flag(false) {
        part.unless("softness", all.get("SoftParticleParams/Distance").number(0.0).max(0.0), 0.0);
    }
    part.unless("depth_test", common.get("ZTest").flag(true), true);
    part.unless("depth_write", common.get("ZWrite").flag(false), false);
    part.unless(
        "layer",
        node.get("DepthValues/DrawingPriority").number(0.0).round().clamp(-255.0, 255.0),
        0.0,
    );
    Ok(())
}
